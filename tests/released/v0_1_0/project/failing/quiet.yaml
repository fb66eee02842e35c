rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "r\n"
  - { expect: { serial: { quiet: true } }, for: 100ms } # fails here
