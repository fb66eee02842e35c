rig: ../board/avrig.yaml
never:
  - { serial: +h-h+g } # fails here
steps:
  - expect: { serial: ready }
  - explore: { inputs: [go, firm], depth: 2 }
