rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "l1\n"
  - expect: { D22: floating } # fails here
