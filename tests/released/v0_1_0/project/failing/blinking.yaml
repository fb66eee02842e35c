rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "b100\n"
  - expect: { status: { blinking: 4Hz } } # fails here
