name: Random hands do not beat the expert
never:
  - { game: X wins }
steps:
  - expect: { status: green }
  - include: ../_expert.yaml
  - monkey:
      inputs: [cell1, cell2, cell3, cell4, cell5, cell6, cell7, cell8, cell9]
      presses: 20
      runs: 50
