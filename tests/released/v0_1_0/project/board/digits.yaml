name: Seven-segment displays and shift registers
steps:
  - include: _ready.yaml
  - { expect: { display: dark }, for: 10ms }
  # The number is 0x865B: b, c and the point, and then a, b, d, e and g.
  - send: "d34395\n"
  - { expect: { display: 1.2 }, within: 50ms, for: 50ms }
  - { expect: { display: "?.2" }, for: 10ms }
  # The number is 0x7630.
  - send: "d30256\n"
  - { expect: { display: Hi }, within: 50ms, for: 50ms }
  - { expect: { display: { segments: [bcefg, ef] } }, for: 10ms }
  # The number is 0xF9A1: the far register pulls b and c low.
  - send: "c63905\n"
  - { expect: { near: 0xA1, far: "1111??01", shifted: on, digit: 1 }, within: 10ms, for: 50ms }
  - { snapshot: shown, of: [display, digit, near, far] }
  - send: "e0\n"
  - expect: { near: off, shifted: off }
  - send: "m\ne1\n"
  - expect: { near: 0x00 }
