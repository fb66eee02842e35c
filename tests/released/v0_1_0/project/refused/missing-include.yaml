rig: ../board/avrig.yaml
steps:
  - include: _missing.yaml # fails here
