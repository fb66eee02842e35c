name: Replay of explore
rig: ../board/avrig.yaml
seed: 0
never:
  - { serial: "+h-h+g" }
steps:
  - expect: { serial: ready }
  - press: firm
  - press: go
