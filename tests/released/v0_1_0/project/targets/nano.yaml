rig: _nano.yaml
steps:
  - { expect: { 12: { frequency: 2.5Hz, tolerance: 1% } }, within: 2s }
