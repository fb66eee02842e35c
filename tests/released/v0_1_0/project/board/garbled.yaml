name: A bad pulse garbles a frame, with a warning
steps:
  - include: _ready.yaml
  - send: "g\n"
  - expect: { strip: garbled }
