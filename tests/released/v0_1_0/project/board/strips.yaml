name: Strips of pixels
never:
  - { strip: garbled }
steps:
  - include: _ready.yaml
  - { expect: { strip: off }, for: 10ms }
  - send: "n8\n"
  - expect:
      strip: RGYBCMWR
      swapped: GR
      square: RG/YB
      strip.1: red
      strip.2: { brightness: 50%, colour: green }
      strip.3: { rgb: [200, 100, 0] }
      fourth: blue
  - wait: 50ms
  - { snapshot: lit, of: [strip, fourth, square] }
  - send: "n0\n"
  - expect: { strip: off }
