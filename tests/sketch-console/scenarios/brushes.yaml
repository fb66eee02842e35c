name: Brushing the buttons makes no move
never:
  - { led1: on }
  - { led5: on }
  - { led9: on }
steps:
  - monkey: { inputs: [key1, key5, key9], hold: 12ms, presses: 100, runs: 20 }
  # A real press does make one.
  - press: key2
  - expect: { led2: on }
