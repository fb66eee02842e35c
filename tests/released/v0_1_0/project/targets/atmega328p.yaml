rig: _atmega328p.yaml
steps:
  - { expect: { PB4: { frequency: 6.25Hz, tolerance: 1% } }, within: 2s }
