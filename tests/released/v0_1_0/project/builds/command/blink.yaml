steps:
  - expect: { D12: { frequency: 5Hz } }
