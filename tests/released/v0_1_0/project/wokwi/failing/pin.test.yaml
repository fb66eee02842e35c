version: 1
steps:
  - wait-serial: ready
  - expect-pin: { part-id: mega, name: "22", value: 1 } # fails here
