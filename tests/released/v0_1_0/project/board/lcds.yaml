name: Character displays
steps:
  - include: _ready.yaml
  - send: "i4\ni8\ni38\ni39\n"
  - expect: { narrow: on, wide: on, large: on, backpack: on }
  - { expect: { narrow: blank, backpack: { backlight: on } }, for: 10ms }
  - send: "k4\n"
  - { expect: { narrow: Kitchen }, within: 50ms, for: 100ms }
  - { expect: { narrow: { shows: itch } }, for: 10ms }
  - { expect: { narrow: { at: [2, 1], shows: 21°C } }, for: 10ms }
  - send: "k8\n"
  - { expect: { wide: [Kitchen, "  21°C₁"] }, within: 50ms, for: 100ms }
  - send: "k38\nk39\n"
  - expect:
      large: |
        Kitchen
          21°C₁
      backpack: { shows: [Kitchen, "  21°C₁"], backlight: on }
    within: 100ms
    for: 100ms
  - { snapshot: text, of: [narrow, wide, backpack, large] }
  - power-cycle
  - include: _ready.yaml
  - { expect: { narrow: off }, for: 10ms }
