rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "p64\n"
  - expect: { dimmed: { brightness: 50% } } # fails here
