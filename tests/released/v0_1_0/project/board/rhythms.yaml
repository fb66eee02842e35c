name: Brightness, blinking, frequency and duty
steps:
  - include: _ready.yaml
  - send: "p64\n"
  - expect: { dimmed: { brightness: 25% }, D4: { frequency: 490Hz, duty: 25% } }
    within: 20ms
    for: 50ms
  - send: "p128\n"
  - expect: { D4: { duty: 45%, tolerance: 20% }, dimmed: { brightness: 45%, tolerance: 20% } }
  - send: "t2000\n"
  - expect: { D6: { frequency: 2kHz } }
  - send: "b100\n"
  - { expect: { status: { blinking: 5Hz } }, within: 1s, for: 400ms }
  - send: "b250\n"
  - { expect: { status: { blinking: 2Hz, colour: red, tolerance: 1% } }, within: 2s }
  - send: "b50\n"
  - expect: { status: { blinking: 10Hz, color: red } }
