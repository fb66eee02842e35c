name: Recorded by playing
steps:
  - wait: 60ms
  - wait: 460ms
  - send: "l5\n"
  - wait: 59220us
  - expect: { panel: "*./R." }
    within: 0s
  - wait: 330ms
  - press: go
    hold: 120ms
    gap: 210ms
  - expect: { serial: "+g" }
  - expect: { serial: "-g" }
  - set: { mode: on }
  - expect: { serial: "+w" }
