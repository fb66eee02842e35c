target: uno
firmware: { path: build/console.elf, build: make }
allow: { floating-input: A2 }
parts:
  led1: { type: rgb-led, red: D5, green: D8, common: D2 }
  led2: { type: rgb-led, red: D6, green: D9, common: D2 }
  led3: { type: rgb-led, red: D7, green: D10, common: D2 }
  led4: { type: rgb-led, red: D5, green: D8, common: D3 }
  led5: { type: rgb-led, red: D6, green: D9, common: D3 }
  led6: { type: rgb-led, red: D7, green: D10, common: D3 }
  led7: { type: rgb-led, red: D5, green: D8, common: D4 }
  led8: { type: rgb-led, red: D6, green: D9, common: D4 }
  led9: { type: rgb-led, red: D7, green: D10, common: D4 }
  stick: { type: joystick, horizontal: A0, vertical: A1, button: D12 }
  board:
    type: grid
    rows: [[led1, led2, led3], [led4, led5, led6], [led7, led8, led9]]
    legend: { X: red, O: green }
  game:
    type: tic-tac-toe
    grid: board
    settle: 100ms
    cursor: yellow
    reach:
      left: [set: { stick.x: 0% }, wait: 10ms, set: { stick.x: 50% }, wait: 30ms]
      right: [set: { stick.x: 100% }, wait: 10ms, set: { stick.x: 50% }, wait: 30ms]
      up: [set: { stick.y: 0% }, wait: 10ms, set: { stick.y: 50% }, wait: 30ms]
      down: [set: { stick.y: 100% }, wait: 10ms, set: { stick.y: 50% }, wait: 30ms]
    select: [{ press: stick.button, hold: 20ms, gap: 20ms }]
