name: Each turn has its own ten seconds, and a refused press gains none
steps:
  - press: [cell8, cell3, start]
  - wait: 9900ms
  - { play: [1], firmware-plays: O }
  - wait: 9900ms
  - { play: [2], firmware-plays: O, id: answered }
  - wait: 5s
  - press: cell1
  - expect: { board: OOO/OOO/OOO }
    since: answered
    after: 9997ms
    within: 10001ms
  - expect: { serial: "result O wins on time" }
    allow: passes-without-input
