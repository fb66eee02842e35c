name: Medium plays legally, whatever the noise at power-on
seeds: 16
budget:
  functions: { choose_move: 50ms }
  stack: 1100
steps:
  - set: { screen: unplugged }
  - wait: 100ms
  - press: [cell6, cell6, start]
  - wait: 200ms
  - { play: [9], firmware-plays: O, reply-within: 500ms, hold: 54ms, gap: 14ms }
  - explore: { merge: true, firmware-plays: O, reply-within: 500ms, hold: 54ms, gap: 14ms }
