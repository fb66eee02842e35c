name: Budgets
budget:
  functions: { shift_out: 100us, obey: 2000cycles }
  stack: 200
  flash: 8192
  awake: 25%
steps:
  - { expect: { serial: "ready\r\n" }, id: ready }
  - wait: 100ms
  - send: "c1\nc2\n"
  - { expect: { near: 0x02 }, id: shifted }
  - wait: 100ms
