name: Games against the firmware and between two people
steps:
  - expect: { status: green }
  - press: [cell8, cell1, start]
  - play: [5]
    game: game
    firmware-plays: O
    first: O
    reply-within: 500ms
    never: [X wins, O wins]
    optimal: true
    strict: true
    hold: 70ms
    gap: 30ms
  - { expect: { game: playing, board: "???/?X?/???" }, for: 200ms }
  - { snapshot: opening, of: [board, game] }
  - reset
  - include: _two-people.yaml
  - play: [1, 4, 2, 5, 3]
  - { expect: { game: X wins }, for: 100ms }
  - reset
  - include: _two-people.yaml
  - play: [9, 1, 4, 2, 5, 3]
  - { expect: { game: O wins }, for: 100ms }
  - reset
  - include: _two-people.yaml
  - play: [1, 2, 3, 5, 4, 6, 8, 7, 9]
  - { expect: { game: draw, board: XOX/XOO/OXX }, for: 100ms }
