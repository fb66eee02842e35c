rig: ../console/avrig.yaml
steps:
  - include: ../console/_two-people.yaml
  - play: [1, 2, 3, 5, 4, 6]
  - explore: { positions: 100 } # fails here
