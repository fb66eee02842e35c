rig: ../board/avrig.yaml
budget:
  awake: 0.1% # fails here
steps:
  - expect: { serial: ready }
  - wait: 100ms
