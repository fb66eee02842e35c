name: Resets, power cuts and the EEPROM
eeprom: forty-two.hex
steps:
  - include: _ready.yaml
  - send: "r\nw1\n"
  - expect: { serial: "eeprom 42\r\n" }
  - wait: 10ms
  - reset
  - include: _ready.yaml
  - send: "w2\n"
  - wait: 1ms
  - power-cycle: { byte: old }
  - send: "r\n"
  - expect: { serial: "eeprom 1\r\n" }
  - send: "w3\n"
  - wait: 1ms
  - power-cycle: { byte: erased }
  - send: "r\n"
  - expect: { serial: "eeprom 255\r\n" }
  - send: "w4\n"
  - wait: 10ms
  - power-cycle: { byte: torn }
  - send: "r\n"
  - expect: { serial: "eeprom 4\r\n" }
  - send: "h\n"
  - { expect: { reset: watchdog }, after: 10ms, within: 30ms }
  - include: _ready.yaml
