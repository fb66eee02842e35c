name: Buttons, with their hold, gap and bounce
seed: 7
steps:
  - include: _ready.yaml
  - { press: go, hold: 150ms, gap: 20ms, bounce: 0ms, id: long }
  - { expect: { serial: +g }, within: 15ms }
  - { expect: { serial: -g, $edges: 2 }, since: long, after: 150ms, within: 165ms }
  - press: go
  - { expect: { serial: +g-g, $edges: { min: 6 } }, after: 80ms, within: 100ms }
  - { press: firm, id: short }
  - { expect: { serial: +h-h }, after: 30ms, within: 45ms }
  - press: go
  - { expect: { serial: +g }, since: short, after: 231ms, within: 245ms }
  - press: pulled
  - expect: { D9: low }
  - { down: [go, firm], bounce: 0ms }
  - expect: { serial: +g+h }
  - { up: go, bounce: 2ms }
  - expect: { serial: -g }
  - down: bare
  - expect: { A2: low }
  - up: [firm, bare]
  - expect: { serial: -h, A2: floating }
