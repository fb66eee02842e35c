name: The LED answers a press within a millisecond
steps:
  - expect: { serial: ready }
  - press: button
  - expect: { led: on }
    within: 1ms
    for: 500ms
