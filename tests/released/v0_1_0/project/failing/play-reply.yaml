rig: ../console/avrig.yaml
steps:
  - press: [cell8, start]
  - { play: [1], firmware-plays: O, reply-within: 10ms } # fails here
