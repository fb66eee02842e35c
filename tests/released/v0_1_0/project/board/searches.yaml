name: Searches on any firmware
never:
  - { serial: "+w" }
steps:
  - include: _ready.yaml
  - explore:
      inputs: [go, firm]
      depth: 3
      hold: 30ms
      gap: 30ms
      then:
        - expect: { serial: { regex: '-[gh]' } }
  - explore: { inputs: [go, firm], depth: 20, limit: 10 }
  - monkey:
      inputs: [go, firm]
      presses: 5
      runs: 3
      hold: 100ms
      then:
        - send: "r\n"
        - expect: { serial: eeprom 255 }
  - cut-power:
      during:
        - send: "w1\n"
      then:
        - expect: { serial: ready }
