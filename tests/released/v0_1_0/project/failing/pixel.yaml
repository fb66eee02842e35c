rig: ../board/avrig.yaml
steps:
  - expect: { serial: ready }
  - send: "n8\n"
  - expect: { strip.3: { rgb: [200, 101, 0] } } # fails here
