name: Global variables
steps:
  - include: _ready.yaml
  - send: "v5\n"
  - expect: { $stored: true, $negated: -5, $thousands: 5_000, $half: 2.5, $huge: 0x500000000 }
  - send: "v31\n"
  - expect: { "$history[3]": 0b11111, $half: { min: 15.25, max: 15.75 }, $negated: { max: -30 } }
  - send: "v40\n"
  - expect:
      $thousands: { min: 39000, max: 41000, as: unsigned }
      $negated: { min: -41, max: -39, as: signed }
      $half: { min: 19.0, as: float }
