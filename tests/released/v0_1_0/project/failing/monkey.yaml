rig: ../board/avrig.yaml
never:
  - { serial: +g+h } # fails here
steps:
  - expect: { serial: ready }
  - monkey: { inputs: [go, firm] }
