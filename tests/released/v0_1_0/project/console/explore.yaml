name: Every game against the expert, and the first between two people
steps:
  - press: [cell8, cell1, start]
  - explore:
      game: game
      firmware-plays: O
      first: O
      never: [X wins]
      optimal: true
      reply-within: 500ms
      merge: false
      hold: 54ms
      gap: 14ms
      then:
        O wins: [{ expect: { serial: result O wins } }]
        draw: [{ expect: { serial: result draw } }]
  - reset
  - include: _two-people.yaml
  - play: [1, 2, 3, 5, 4, 6]
  - explore:
      merge: true
      positions: 10
      then:
        - expect: { serial: result }
  - reset
  - include: _two-people.yaml
  - explore: { limit: 20 }
