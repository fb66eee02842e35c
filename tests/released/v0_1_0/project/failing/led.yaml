rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "l1\n"
  - expect: { sink: on } # fails here
