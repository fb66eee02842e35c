rig: ../board/avrig.yaml
budget:
  functions: { shift_out: 50cycles } # fails here
steps:
  - expect: { serial: ready }
  - send: "c1\n"
  - wait: 10ms
