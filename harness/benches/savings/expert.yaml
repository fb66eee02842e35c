name: The expert, moving second and first
rig: ../../../scenarios/avrig.yaml
budget:
  functions: { choose_move: 1s }
steps:
  - press: [cell8, start]
  - explore: { firmware-plays: O, first: X, optimal: true }
  - power-cycle
  - press: [cell8, cell1, start]
  - explore: { firmware-plays: O, first: O, optimal: true }
