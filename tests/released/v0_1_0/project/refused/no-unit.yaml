rig: ../board/avrig.yaml
steps:
  - { expect: { serial: ready }, within: 500 } # fails here
