rig: ../board/avrig.yaml
eeprom: ../board/forty-two.hex
steps:
  - expect: { serial: ready }
  - cut-power:
      during: [send: "w1\n"]
      then:
        - send: "r\n"
        - expect: { serial: { regex: 'eeprom (1|42)$' } } # fails here
