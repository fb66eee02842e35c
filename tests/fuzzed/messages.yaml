cases:
  - { name: low, level: 1, range: { min: 0, max: 5 } }
  - { level: 200, range: any }
never:
  - serial: { line: ["T=", { number: { above: 80.5, below: 900 } }] }
steps:
  - send: [0x7E, { bytes: [1, { i16le: "${level}" }, { f32be: 1.5 }], checksum: { type: crc32, as: hex } }]
  - expect: { serial: [{ hex: "01 ?? 0xA5", capture: raw }, { u32be: "${range}", capture: word }] }
  - expect: { serial: { regex: '^(on|off) ([0-9a-f]{4}),\s*(\d+)$', capture: [state, id, n] } }
  - send: { hex: "${raw}", checksum: crc16-modbus }
  - expect: { lamp: "${state}", $count: { min: 3, max: "${word}" } }
    for: ${n}ms
  - { include: _ask.yaml, with: { what: "${id}", answer: { text: ["\xAA", { regex: ".*" }], checksum: marlin } } }
  - send: { file: avrig.yaml, comment: "#", end: cr, checksum: xor }
    reply: { line: ok }
    error: error
    buffer: 128
    flow: xon-xoff
    within: 2s
    gap: 1ms
