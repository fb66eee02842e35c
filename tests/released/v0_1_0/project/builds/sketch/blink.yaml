steps:
  - expect: { D12: { frequency: 10Hz } }
