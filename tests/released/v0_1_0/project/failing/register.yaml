rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "c1\n"
  - expect: { near: 0x02 } # fails here
