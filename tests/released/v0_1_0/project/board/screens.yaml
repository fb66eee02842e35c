name: Screens, and modules that are unplugged or stuck
steps:
  - include: _ready.yaml
  - send: "o60\no61\n"
  - expect: { screen: dark, small: on, aside: off }
  - send: "q60\n"
  - expect: { screen: lit, small: { lit: none } }
  - expect:
      screen:
        at: [10, 16]
        shows: |
          ###.
          #..#
          ###.
          #???
    for: 10ms
  - { expect: { screen: { lit: 10 } }, for: 10ms }
  - { expect: { screen: { region: [10, 16, 1, 5], lit: all } }, for: 10ms }
  - { expect: { screen: { region: [0, 0, 64, 32], lit: some } }, for: 10ms }
  - send: "q61\n"
  - expect: { small: { shows: "###./#..#/###." } }
  - wait: 50ms
  - { snapshot: letter, of: [screen, small] }
  - set: { screen: unplugged }
  - expect: { screen: off }
  - set: { screen: stuck }
  - { expect: { D20: low }, within: 1ms, for: 10ms }
  - set: { screen: plugged }
  - expect: { D20: high }
