name: Each cell's number is printed with its side, and the ninth mark ends the game
steps:
  - include: ../_two-people.yaml
  - play: [9, 5, 8, 7, 3, 6, 4, 1, 2]
  - expect:
      serial: "move X 9\r\nmove O 5\r\nmove X 8\r\nmove O 7\r\nmove X 3\r\nmove O 6\r\nmove X 4\r\nmove O 1\r\nmove X 2\r\nresult draw\r\nstats games=1 x=0 o=0 draws=1 streak=0 last=-\r\n"
