rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "b100\n"
  - { expect: { status: red }, within: 1s, for: 150ms } # fails here
