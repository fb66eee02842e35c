name: Buzzers
steps:
  - include: _ready.yaml
  - { expect: { buzzer: silent, beeper: silent }, for: 50ms }
  - send: "t440\n"
  - { expect: { buzzer: sounding }, within: 10ms, for: 20ms }
  - send: "t659\n"
  - { expect: { buzzer: { pitch: 659Hz } }, within: 10ms, for: 20ms }
  - send: "t880\n"
  - { expect: { buzzer: { pitch: 800Hz, tolerance: 15% } }, within: 10ms, for: 20ms }
  - { snapshot: tone, of: [buzzer, beeper] }
  - send: "t0\nu\n"
  - { expect: { buzzer: silent, beeper: sounding }, within: 10ms, for: 50ms }
