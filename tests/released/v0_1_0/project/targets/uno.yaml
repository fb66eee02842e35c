rig: _uno.yaml
steps:
  - { expect: { D12: { frequency: 5Hz, tolerance: 1% } }, within: 2s }
