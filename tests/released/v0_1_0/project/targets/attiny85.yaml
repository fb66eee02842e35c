rig: _attiny85.yaml
steps:
  - { expect: { PB4: { frequency: 2.5Hz, tolerance: 1% } }, within: 2s }
