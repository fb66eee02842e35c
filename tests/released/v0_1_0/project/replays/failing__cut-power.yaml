name: Replay of cut-power
rig: ../board/avrig.yaml
seed: 0
eeprom: ../board/forty-two.hex
steps:
  - expect: { serial: ready }
  - send: [119, 49, 10]
    port: 0
  - wait: 27394cycles
  - power-cycle: { byte: erased }
  - send: "r\n"
  - expect: { serial: { regex: "eeprom (1|42)$" } }
