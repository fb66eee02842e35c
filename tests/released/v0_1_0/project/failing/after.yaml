rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "b100\n"
  - { expect: { status: red }, after: 150ms } # fails here
