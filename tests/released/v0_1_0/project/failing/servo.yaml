rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "s1472\n"
  - expect: { arm: 100 } # fails here
