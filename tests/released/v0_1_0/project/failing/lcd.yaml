rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "i4\nk4\n"
  - expect: { narrow: { at: [1, 0], shows: Kitchen } } # fails here
