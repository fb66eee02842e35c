name: Each of Wokwi's parts, by its id
steps:
  - expect: { serial: ready }
  - send: "l69\n"
  - expect: { lamp: on, status: red, inverse: green, bar: "*........*", bar.10: on }
  - press: [go, _reset, pad.f]
  - expect: { serial: +g-g+h-h+5-5 }
  - set: { mode: off, dip.8: on }
  - expect: { serial: +w+x }
  - send: "n8\nd34395\nc165\nt440\ns1472\nv5\n"
  - expect:
      pixel: red
      ring: GY
      matrix: BC/WM
      strip: R
      pixel-chain: RGYBCMWR
      display: 1.2
      register: 0xA5
      buzzer: { pitch: 440Hz }
      arm: 90
      $negated: -5
  - send: "i4\nk4\ni38\nk38\no61\nq61\n"
  - { expect: { narrow: Kitchen, large: 21°C, second: lit }, within: 1s, for: 100ms }
