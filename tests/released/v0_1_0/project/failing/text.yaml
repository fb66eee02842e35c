rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "r\n"
  - expect: { serial: eeprom 0 } # fails here
