name: LEDs and grids
steps:
  - include: _ready.yaml
  - { expect: { lamp: off, sink: false, status: off, panel: ../.. }, for: 50ms }
  - send: "l3\n"
  - { expect: { lamp: on, sink: true }, within: 5ms }
  - send: "l36\n"
  - expect: { status: red, inverse: red }
  - send: "l72\n"
  - expect: { status: green, inverse: green }
  - send: "l145\n"
  - expect: { status: blue, inverse: blue, stated: red }
  - send: "l12\n"
  - expect: { status: yellow }
  - send: "l20\n"
  - expect: { status: magenta }
  - send: "l28\n"
  - expect: { status: white, panel: "?./W." }
  - send: "l57\n"
  - expect:
      status: cyan
      panel: |
        * .
        Z R
  - wait: 50ms
  - snapshot: grids
  - { snapshot: named leds, of: [lamp, sink, status, inverse] }
