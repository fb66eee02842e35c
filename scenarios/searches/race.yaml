name: No interrupt races with a move, its sound, its log or its picture
steps:
  - expect: { status: green }
  - include: ../_expert.yaml
  - race:
      during:
        - press: cell1
      then:
        - expect: { board: X../.O./... }
