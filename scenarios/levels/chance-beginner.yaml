name: The beginner picks its cells by the seed and the times of the presses
# With A0 at 0 V, the random moves follow from the times of the presses alone. A separate model of the
# generator gave them, taking a press at t ms to count at t + 48 on a counter that starts 2 ms after
# power-on. If start-up comes to take another time, shift each game's first wait by as much.
steps:
  - set: { A0: 0V }
  - wait: 54ms
  - { press: [cell6, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell2, cell4, cell1], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: XXO/XO./.O. }, within: 60ms }
  - power-cycle
  - wait: 214ms
  - { press: [cell6, cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell2, cell1], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: XXO/OO./XO. }, within: 60ms }
  - power-cycle
  - wait: 27ms
  - { press: [cell6, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell5, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: ..O/OX./XOX }, within: 60ms }
  - power-cycle
  - wait: 198ms
  - { press: [cell6, cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell7, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: OXO/X.O/XO. }, within: 60ms }
