rig: ../board/avrig.yaml
steps:
  - wait: 1s # fails here
