rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "v5\n"
  - expect: { $negated: 5 } # fails here
