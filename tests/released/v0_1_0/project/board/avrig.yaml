# Wires every type of part but the referee to firmware/board.c.
target: mega2560
firmware: ../firmware/board.elf
parts:
  middle: { type: junction }
  series: { type: resistor, between: [D22, middle], ohms: 220 }
  lamp: { type: led, anode: middle }
  sink: { type: led, anode: 5V, cathode: D23 }
  dimmed: { type: led, anode: D4, cathode: GND }
  status: { type: rgb-led, red: D24, green: D25, blue: D26 }
  inverse: { type: rgb-led, red: D27, green: D28, blue: D29, common: VCC }
  stated: { type: rgb-led, red: D29, common: D22, common-is: anode }
  panel: { type: grid, rows: [[lamp, sink], [status, inverse]], legend: { Z: cyan } }

  go: { type: button, pin: D2 }
  firm: { type: button, pin: D3, to: 5V, pull: down, hold: 30ms, gap: 200ms, bounce: 0ms }
  pulled: { type: button, pin: D9, pull: up }
  bare: { type: button, pin: A2, pull: none }
  pad: { type: keypad, rows: [A8, A9, A10, A11], columns: [A12, A13, A14, A15] }
  phone: { type: keypad, rows: [A8, A9, A10, A11], columns: [A12, A13, A14] }
  arrows:
    type: keypad
    rows: [A8, A9]
    columns: [A12, A13]
    keys: [ab, [left, right]]
    hold: 30ms
    gap: 20ms
    bounce: 0ms
  mode: { type: switch, pin: A4 }
  reversed: { type: switch, pin: A5, on: 5V, off: GND, position: on, pull: up, bounce: 2ms }
  loop: { type: wire, between: [D13, A6] }
  knob: { type: potentiometer, pin: A0, position: 20% }
  centred: { type: potentiometer, pin: A3 }
  upper: { type: resistor, between: [5V, A1], ohms: 30k }
  lower: { type: resistor, between: [A1, GND] }

  strip: { type: ws2812, pin: D8, pixels: 8 }
  swapped: { type: ws2812, pin: D8, pixels: 2, order: rgb }
  fourth: { type: pixel, strip: strip, number: 4 }
  square: { type: grid, rows: [[strip.1, strip.2], [strip.3, fourth]] }
  buzzer: { type: buzzer, pin: D6 }
  beeper: { type: buzzer, pin: D7, to: GND, drive: active }
  arm: { type: servo, pin: D5 }
  short-arm: { type: servo, pin: D5, shortest: 1ms, longest: 2000us, travel: 90 }

  screen: { type: ssd1306 }
  small: { type: ssd1306, address: 0x3D, height: 32, sda: D20, scl: D21 }
  other-sda: { type: junction }
  other-scl: { type: junction }
  aside: { type: ssd1306, sda: other-sda, scl: other-scl }
  narrow: { type: hd44780, rs: D53, enable: D50, data: [D45, D44, D43, D42] }
  wide:
    type: hd44780
    columns: 20
    rows: 4
    rs: PB0
    enable: PB1
    rw: PB2
    data: [PL0, PL1, PL2, PL3, PL4, PL5, PL6, PL7]
  backpack: { type: hd44780-i2c }
  large: { type: hd44780-i2c, address: 0x26, columns: 20, rows: 4, sda: 20, scl: 21 }

  display:
    type: seven-segment
    segments: [D37, D36, D35, D34, D33, D32, D31, D30]
    common: [D41, D40]
    common-is: cathode
  near: { type: 74hc595, data: D10, clock: D11, latch: D12, enable: D39, clear: D38 }
  far: { type: 74hc595, data: near.out, clock: D11, latch: D12 }
  shifted: { type: led, anode: near.q0 }
  digit:
    type: seven-segment
    segments: [far.q0, far.q1, far.q2, far.q3, far.q4, far.q5, far.q6]
    common: 5V
