defaults: { limit: 10ms }
steps:
  - send: { line: "$GP${what}", checksum: nmea, end: crlf }
    port: gps
  - { expect: { gps: "${answer}" }, within: "${limit}" }
