name: It is unbeaten, whichever side opens
steps:
  # The machine opens if the reading of A2 is odd.
  - set: { A2: 0V }
  - explore: { firmware-plays: O, first: X, never: [X wins], optimal: true, reply-within: 500ms }
  - set: { A2: 5V }
  - power-cycle
  - explore: { firmware-plays: O, first: O, never: [X wins], optimal: true, reply-within: 500ms }
