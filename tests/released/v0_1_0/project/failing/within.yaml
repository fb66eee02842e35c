rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "b100\n"
  - { expect: { status: red }, within: 50ms } # fails here
