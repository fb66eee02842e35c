name: Saved as utf-8-bom-crlf, with an é
steps:
  - expect: { serial: ready }
  - send: "l4\n"
  - expect: { lämpchen zwei: on }
