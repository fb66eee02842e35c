rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "t440\n"
  - expect: { buzzer: { pitch: 466Hz } } # fails here
