name: Shallow takes every win and blocks every threat, whatever the noise at power-on
seeds: 16
budget:
  functions: { choose_move: 50ms }
  stack: 1100
steps:
  - set: { screen: unplugged }
  - wait: 100ms
  - press: [cell4, cell4, start]
  - wait: 200ms
  - { play: [1], firmware-plays: O, look-ahead: 2, reply-within: 500ms, hold: 54ms, gap: 14ms }
  - explore: { merge: true, firmware-plays: O, look-ahead: 2, reply-within: 500ms, hold: 54ms, gap: 14ms }
