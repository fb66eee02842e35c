name: Shallow takes every win, blocks every threat and is in time, moving second and first
budget:
  functions: { choose_move: 50ms }
  stack: 1100
  flash: 28672
steps:
  # It has no say in a move, and the search runs faster without its traffic.
  - set: { screen: unplugged }
  - press: [cell4, cell4, start]
  - wait: 200ms
  - explore: { firmware-plays: O, first: X, look-ahead: 2, reply-within: 500ms, hold: 54ms, gap: 14ms }
  - press: [start, cell1, start]
  - explore: { firmware-plays: O, first: O, look-ahead: 2, reply-within: 500ms, hold: 54ms, gap: 14ms }
