name: Keypads and switches
steps:
  - include: _ready.yaml
  - press: [pad.1, pad.C, pad.*, pad.#, phone.0]
  - expect: { serial: "+1-1+C-C+*-*+#-#+0-0" }
  - press: [arrows.b, arrows.left]
  - { expect: { serial: "+2-2+4-4" }, after: 30ms, within: 45ms }
  - set: { mode: on }
  - expect: { serial: +w }
  - set: { mode: false, reversed: off }
  - expect: { serial: +x }
  - down: pad.5
  - expect: { serial: "+5" }
  - wait: 50ms
  - { snapshot: inputs, of: [pad, arrows, mode, reversed, knob] }
