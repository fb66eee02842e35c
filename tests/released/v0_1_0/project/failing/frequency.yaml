rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "p64\n"
  - expect: { D4: { frequency: 600Hz } } # fails here
