rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "o60\nq60\n"
  - expect: { screen: { lit: 11 } } # fails here
