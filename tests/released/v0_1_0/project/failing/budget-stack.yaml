rig: ../board/avrig.yaml
budget:
  stack: 4 # fails here
steps:
  - expect: { serial: ready }
