name: The LED lights after 200 ms
version: 1
steps:
  - delay: 150ms
  - expect-pin: { part-id: board, name: "12", value: 0 }
  - delay: 100ms
  - expect-pin: { part-id: lamp, name: A, value: 1 }
