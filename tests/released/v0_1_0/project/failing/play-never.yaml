rig: ../console/avrig.yaml
steps:
  - include: ../console/_two-people.yaml
  - { play: [1, 4, 2, 5, 3], never: [X wins] } # fails here
