rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "j\n"
  - wait: 1s # fails here
  - { expect: { lamp: off }, for: 10ms }
