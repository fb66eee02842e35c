rig: ../board/avrig.yaml
never:
  - { lamp: on } # fails here
steps:
  - expect: { serial: ready }
  - send: "l1\n"
  - wait: 100ms
