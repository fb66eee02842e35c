name: The LED answers a press within a millisecond
steps:
  - expect: { serial: ready }
  - expect: { led: off }
    for: 10ms
  - press: button
  - expect: { led: on }
    within: 1ms
    for: 500ms
