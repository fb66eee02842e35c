name: Easy wins on every cell of every line, and searches only the block under any threat
# The random moves are worked out as in chance-beginner.yaml. The number after a picture is the count of
# positions that it shows, from the model of expert/pruning.yaml.
steps:
  - set: { A0: 0V }
  - wait: 20ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell5, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: ..O/OXX/..O, screen: { at: [54, 32], shows: "####...###....../....#.#........./....#.#........./.###..####....../#.....#...#...../#.....#...#...../#####..###......" } } # 26
    within: 100ms
  - power-cycle
  - wait: 20ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: .XO/X.O/..O }, within: 60ms }
  - power-cycle
  - wait: 20ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell6, cell4], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: ..O/XOX/..O, screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 21ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell9, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: OX./O../O.X }, within: 60ms }
  - power-cycle
  - wait: 21ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O../XXO/.O., screen: { at: [54, 32], shows: "####..#..#....../....#.#..#....../....#.#..#....../.###..#####...../#........#....../#........#....../#####....#......" } } # 24
    within: 100ms
  - power-cycle
  - wait: 21ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell3, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O.X/..X/.OO, screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 22ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: X.O/.X./.OO, screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 22ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell4], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O.O/X../XO., screen: { at: [54, 32], shows: "..#...####....../.##.......#...../#.#.......#...../..#....###....../..#...#........./..#...#........./#####.#####....." } } # 12
    within: 100ms
  - power-cycle
  - wait: 22ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell9, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: ..O/.OX/O.X, screen: { at: [54, 32], shows: "..#......./.##......./#.#......./..#......./..#......./..#......./#####....." } } # 1
    within: 100ms
  - power-cycle
  - wait: 22ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell9, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O.O/.X./O.X, screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 23ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell5, cell8], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: .O./.XO/OX., screen: { at: [54, 32], shows: "..#....###....../.##...#...#...../#.#...#...#...../..#....###....../..#...#...#...../..#...#...#...../#####..###......" } } # 18
    within: 100ms
  - power-cycle
  - wait: 23ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell9, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: .X./OOO/..X }, within: 60ms }
  - power-cycle
  - wait: 23ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell2, cell1], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: XXO/..O/O.., screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 23ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell5, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: .X./.XO/OO., screen: { at: [54, 32], shows: ".###....../#........./#........./####....../#...#...../#...#...../.###......" } } # 6
    within: 100ms
  - power-cycle
  - wait: 23ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell2, cell8], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: .X./.OO/OX., screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 23ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell3], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: XOX/..O/O.., screen: { at: [54, 32], shows: "####....#......./....#..##......./....#.#.#......./.###....#......./#.......#......./#.......#......./#####.#####....." } } # 21
    within: 100ms
  - power-cycle
  - wait: 24ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell3, cell7], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O.X/OO./X.., screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 24ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell8, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: O../OX./OX. }, within: 60ms }
  - power-cycle
  - wait: 24ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: XO./OO./..X, screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 25ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: OOO/XX./... }, within: 60ms }
  - power-cycle
  - wait: 25ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell3, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: OOX/..O/..X, screen: { at: [54, 32], shows: "..#....###....../.##...#...#...../#.#...#...#...../..#....####...../..#.......#...../..#.......#...../#####..###......" } } # 19
    within: 100ms
  - power-cycle
  - wait: 26ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: ..O/XOX/O.. }, within: 60ms }
  - power-cycle
  - wait: 26ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell8], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: ..O/O../XXO, screen: { at: [54, 32], shows: ".###....../#........./#........./####....../#...#...../#...#...../.###......" } } # 6
    within: 100ms
  - power-cycle
  - wait: 27ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell3, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: OOX/.X./O.., screen: { at: [54, 32], shows: ".###....../#...#...../#...#...../.###....../#...#...../#...#...../.###......" } } # 8
    within: 100ms
  - power-cycle
  - wait: 28ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell1], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: X.O/X../OO., screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 29ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell5, cell7], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O.O/OX./X.., screen: { at: [54, 32], shows: ".###....../#...#...../#...#...../.###....../#...#...../#...#...../.###......" } } # 8
    within: 100ms
  - power-cycle
  - wait: 29ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O../O../XOX, screen: { at: [54, 32], shows: "..#...#####...../.##.......#...../#.#.......#...../..#......#....../..#.....#......./..#.....#......./#####...#......." } } # 17
    within: 100ms
  - power-cycle
  - wait: 31ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell3, cell7], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: .OX/.O./XO., screen: { at: [54, 32], shows: "..#......./.##......./#.#......./..#......./..#......./..#......./#####....." } } # 1
    within: 100ms
  - power-cycle
  - wait: 33ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell8, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O../..O/OXX, screen: { at: [54, 32], shows: ".###....../#...#...../#...#...../.####...../....#...../....#...../.###......" } } # 9
    within: 100ms
  - power-cycle
  - wait: 34ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell9, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: .O./.OX/.OX }, within: 60ms }
  - power-cycle
  - wait: 34ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell8, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: O../.OX/.XO }, within: 60ms }
  - power-cycle
  - wait: 34ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell7], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: X../OO./X.O, screen: { at: [54, 32], shows: "..#...####....../.##.......#...../#.#.......#...../..#....###....../..#...#........./..#...#........./#####.#####....." } } # 12
    within: 100ms
  - power-cycle
  - wait: 36ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell3, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: OXX/..O/.O., screen: { at: [54, 32], shows: "####..#..#....../....#.#..#....../....#.#..#....../.###..#####...../#........#....../#........#....../#####....#......" } } # 24
    within: 100ms
  - power-cycle
  - wait: 37ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell6, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: .OO/..X/O.X, screen: { at: [54, 32], shows: "#..#....../#..#....../#..#....../#####...../...#....../...#....../...#......" } } # 4
    within: 100ms
  - power-cycle
  - wait: 39ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell7], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: X.O/..O/X.O }, within: 60ms }
  - power-cycle
  - wait: 40ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell3], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: O.X/.O./X.O, screen: { at: [54, 32], shows: "..#......./.##......./#.#......./..#......./..#......./..#......./#####....." } } # 1
    within: 100ms
  - power-cycle
  - wait: 42ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell9, cell4], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: ..O/XO./O.X }, within: 60ms }
  - power-cycle
  - wait: 44ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: ..O/XXO/..O }, within: 60ms }
  - power-cycle
  - wait: 45ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell2], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: .X./X../OOO }, within: 60ms }
  - power-cycle
  - wait: 48ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell6, cell5], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: .../.XX/OOO }, within: 60ms }
  - power-cycle
  - wait: 51ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell8, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - expect: { board: .../OOO/.XX, screen: { at: [54, 32], shows: "..#......./.##......./#.#......./..#......./..#......./..#......./#####....." } } # 1
    within: 100ms
  - power-cycle
  - wait: 51ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell6, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: O../O.X/O.X }, within: 60ms }
  - power-cycle
  - wait: 59ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: OOO/X../..X }, within: 60ms }
  - power-cycle
  - wait: 61ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell7, cell9], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: OOO/.../X.X }, within: 60ms }
  - power-cycle
  - wait: 62ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell6, cell4], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: .../X.X/OOO }, within: 60ms }
  - power-cycle
  - wait: 63ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell7], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: X../OOO/X.. }, within: 60ms }
  - power-cycle
  - wait: 88ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell4, cell6], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: O../XOX/..O }, within: 60ms }
  - power-cycle
  - wait: 101ms
  - { press: [cell1, start], hold: 55ms, gap: 15ms, bounce: 0ms }
  - wait: 180ms
  - { press: [cell1, cell4], hold: 55ms, gap: 15ms, bounce: 0ms }
  - { expect: { board: XO./XO./.O. }, within: 60ms }
