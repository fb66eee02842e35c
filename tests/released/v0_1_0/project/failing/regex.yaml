rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "r\n"
  - expect: { serial: { regex: 'eeprom 25$' } } # fails here
