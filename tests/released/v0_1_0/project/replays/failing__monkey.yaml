name: Replay of monkey
rig: ../board/avrig.yaml
seed: 0
never:
  - { serial: "+g+h" }
steps:
  - expect: { serial: ready }
  - down: go
  - wait: 26ms
  - press: firm
    hold: 30ms
    gap: 24ms
  - up: go
