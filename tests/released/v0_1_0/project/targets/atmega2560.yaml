rig: _atmega2560.yaml
steps:
  - { expect: { PB4: { frequency: 5Hz, tolerance: 1% } }, within: 2s }
