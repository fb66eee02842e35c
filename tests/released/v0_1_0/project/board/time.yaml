name: Spans in every unit, repeats and includes
steps:
  - include: _ready.yaml
  - { wait: 0.1s, id: start }
  - wait: 0.01min
  - wait: 100 ms
  - wait: 0.1 sec
  - wait: 100_000us
  - wait: 100000µs
  - wait: 100000000ns
  - wait: 1600000cycles
  - wait: 100 milliseconds
  - send: "r\n"
  - { expect: { serial: "eeprom 255" }, since: start, after: 1302ms, within: 1307ms }
  - repeat: 3
    steps:
      - include: _flash.yaml
      - { press: go, bounce: 0ms }
  - expect: { $edges: 6 }
  - wait: 20ms
  - { expect: { D22: low }, within: 0ms }
  - never: [{ lamp: on, sink: on }, { status: on }]
  - include: _flash.yaml
