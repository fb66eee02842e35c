# The console on an Arduino Uno, for `--rig`. Its buttons have only the chip's own pull-ups.
target: uno
# A bootloader would hide the cause of a reset, and with it the report of a hang.
bootloader: none
firmware: ../firmware/uno/Cargo.toml
# The console seeds its chance with the noise on this pin.
allow: { floating-input: A0 }
help: |
  Press start to play as X. Until then, the cells work the menu.
  To meet the expert, which cannot be beaten, press cell 8 once and then start.
parts:
  strip: { type: ws2812, pin: A1, pixels: 10 }
  led1: { type: pixel, strip: strip, number: 1 }
  led2: { type: pixel, strip: strip, number: 2 }
  led3: { type: pixel, strip: strip, number: 3 }
  led4: { type: pixel, strip: strip, number: 4 }
  led5: { type: pixel, strip: strip, number: 5 }
  led6: { type: pixel, strip: strip, number: 6 }
  led7: { type: pixel, strip: strip, number: 7 }
  led8: { type: pixel, strip: strip, number: 8 }
  led9: { type: pixel, strip: strip, number: 9 }
  status: { type: pixel, strip: strip, number: 10 }
  buzzer: { type: buzzer, pin: D11 }
  screen: { type: ssd1306 }

  cell1: { type: button, pin: D2, label: who starts }
  cell2: { type: button, pin: D3, label: previous choice }
  cell3: { type: button, pin: D4, label: move clock }
  cell4: { type: button, pin: D5, label: previous level }
  cell5: { type: button, pin: D6, label: X's level in a duel }
  cell6: { type: button, pin: D7, label: next level }
  cell7: { type: button, pin: D8, label: sound }
  cell8: { type: button, pin: D9, label: next choice }
  cell9: { type: button, pin: D10, label: "hold: clear records" }
  start: { type: button, pin: D12 }

  board:
    type: grid
    rows: [[led1, led2, led3], [led4, led5, led6], [led7, led8, led9]]
    legend: { X: green, O: blue }
  game:
    type: tic-tac-toe
    grid: board
    start: start
    dark-while-thinking: false
    buttons: [cell1, cell2, cell3, cell4, cell5, cell6, cell7, cell8, cell9]
