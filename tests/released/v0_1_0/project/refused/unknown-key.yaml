rig: ../board/avrig.yaml
steps:
  - { expect: { serial: ready }, witin: 1s } # fails here
