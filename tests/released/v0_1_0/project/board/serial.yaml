name: Serial ports
steps:
  - expect: { serial: { regex: '^re.dy$' } }
  - wait: 10ms
  - { expect: { serial: { quiet: true } }, for: 100ms }
  - send: [200, 10]
  - expect: { serial: "byte 200\r\n" }
  - { send: HAL, port: 1 }
  - expect: { serial1: IBM }
  - { send: [65], port: 2 }
  - expect: { serial2: C }
  - { send: A, port: 3 }
  - expect: { serial3: D }
