rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "d34395\n"
  - expect: { display: 12 } # fails here
