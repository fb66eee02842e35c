name: A puzzle of the second level is missed after X's second move, and no sooner
steps:
  - press: [cell8, cell8, cell8, cell6, start]
  - expect: { board: XO./.X./..O }
  # Only 4 and 7 make a fork. After 6 the expert must block on 4.
  - { play: [6], firmware-plays: O }
  - { expect: { board: XO./OXX/..O }, within: 0ms }
  - press: cell3
  - expect: { serial: "move X 3\r\nresult missed\r\nstats games=0 " }
    within: 100ms
