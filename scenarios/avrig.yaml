# The tic-tac-toe console: an Arduino Mega 2560 with its shield.
target: mega2560
# A bootloader would hide the cause of a reset, and with it the report of a hang.
bootloader: none
firmware: ../firmware/mega/Cargo.toml
# The console seeds its chance with the noise on this pin.
allow: { floating-input: A0 }
help: |
  Press start to play as X. Until then, the cells work the menu.
  To meet the expert, which cannot be beaten, press cell 8 once and then start.
parts:
  led1: { type: rgb-led, red: D22, green: D23, blue: D24 }
  led2: { type: rgb-led, red: D25, green: D26, blue: D27 }
  led3: { type: rgb-led, red: D28, green: D29, blue: D30 }
  led4: { type: rgb-led, red: D31, green: D32, blue: D33 }
  led5: { type: rgb-led, red: D34, green: D35, blue: D36 }
  led6: { type: rgb-led, red: D37, green: D38, blue: D39 }
  led7: { type: rgb-led, red: D40, green: D41, blue: D42 }
  led8: { type: rgb-led, red: D43, green: D44, blue: D45 }
  led9: { type: rgb-led, red: D46, green: D47, blue: D48 }
  status: { type: rgb-led, red: D6, green: D7, blue: D8 }
  buzzer: { type: buzzer, pin: D5 }
  screen: { type: ssd1306 }

  cell1: { type: button, pin: A1, pull: up, label: who starts }
  cell2: { type: button, pin: A2, pull: up, label: previous choice }
  cell3: { type: button, pin: A3, pull: up, label: move clock }
  cell4: { type: button, pin: A4, pull: up, label: previous level }
  cell5: { type: button, pin: A5, pull: up, label: X's level in a duel }
  cell6: { type: button, pin: A6, pull: up, label: next level }
  cell7: { type: button, pin: A7, pull: up, label: sound }
  cell8: { type: button, pin: A8, pull: up, label: next choice }
  cell9: { type: button, pin: A9, pull: up, label: "hold: clear records" }
  start: { type: button, pin: A10, pull: up }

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
