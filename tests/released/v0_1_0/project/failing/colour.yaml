rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "l4\n"
  - expect: { status: green } # fails here
