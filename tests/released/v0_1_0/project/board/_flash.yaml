name: An included file may be a mapping
steps:
  - send: "l1\n"
  - expect: { lamp: on }
  - send: "l0\n"
  - expect: { lamp: off }
