rig: ../board/avrig.yaml
budget:
  flash: 1024 # fails here
steps:
  - expect: { serial: ready }
