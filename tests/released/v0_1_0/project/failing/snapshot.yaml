rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "l1\n"
  - wait: 50ms
  - { snapshot: dark, of: lamp } # fails here
