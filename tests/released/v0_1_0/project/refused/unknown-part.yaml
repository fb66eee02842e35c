rig: ../board/avrig.yaml
steps:
  - expect: { lmap: on } # fails here
