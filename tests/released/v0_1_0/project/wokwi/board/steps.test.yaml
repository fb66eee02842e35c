name: Each of Wokwi's steps
version: 1
author: avrig
description: Uses both spellings of the keys that have two.
steps:
  - wait-serial: ready
  - name: Light the lamp
    write-serial: "l1\n"
  - delay: 5ms
  - expect-pin: { part-id: mega, name: "22", value: 1 }
  - write-serial: [99, 50, 10]
  - delay: 5ms
  - expect-pin: { part-id: register, pin: Q1, expected: 1 }
  - set-control: { part-id: go, name: pressed, value: 1 }
  - wait-serial: +g
  - set-control: { part-id: go, control: pressed, value: false }
  - wait-serial: -g
  - set-control: { part-id: stick, control: pressed, value: true }
  - wait-serial: +z
  - write-serial: "a0\n"
  - wait-serial: analog 300
  - set-control: { part-id: slider, control: position, value: 0.2 }
  - write-serial: "a1\n"
  - wait-serial: analog 204
  - set-control: { part-id: stick, control: x, value: -1 }
  - write-serial: "a2\n"
  - wait-serial: analog 0
  - set-control: { part-id: stick, control: y, value: 1 }
  - write-serial: "a3\n"
  - wait-serial: analog 1023
  - write-serial: "o60\nq60\n"
  - delay: 100ms
  - take-screenshot: { part-id: screen, compare-with: letter.png, save-to: taken.png }
