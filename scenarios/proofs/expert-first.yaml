name: Moving first, the expert never loses, plays optimally and answers within 500 ms
budget:
  functions: { best_move: 80000cycles, choose_move: 80000cycles }
  stack: 1100
  flash: 28672
steps:
  - press: [cell8, cell1, start]
  - explore:
      firmware-plays: O
      first: O
      never: [X wins]
      optimal: true
      look-ahead: 9
      reply-within: 500ms
