name: Servos
steps:
  - include: _ready.yaml
  - send: "s1472\n"
  - { expect: { arm: 90, short-arm: { angle: 42.5, tolerance: 0.5 } }, within: 100ms, for: 50ms }
  - { snapshot: upright, of: arm }
  - send: "s0\n"
  - { expect: { arm: idle }, within: 100ms }
