never:
  - D5: { width: { max: 1us }, level: low }
  - D5: { delay: { min: 200us }, from: D4, from-edge: any, edge: falling }
steps:
  - set: { D4: { square: 10kHz, duty: 25%, between: [0V, 3.3V], delay: 25us, repeat: 300 } }
  - set: { A0: { sine: 50Hz, between: [1V, 4V], step: 10us }, VCC: { ramp: [5V, 3V, 5V], over: 2s, repeat: forever } }
  - set: { D3: { waveform: [low: 1ms, 2.5V: 562.5us, high: 100cycles, floating] } }
  - set: { D3: { waveform: capture.vcd, channel: uart.rx }, A2: { waveform: capture.vcd, channel: bus, between: [0V, 5V] } }
  - set: { A0: { waveform: scope.csv, channel: cell }, D4: { waveform: sigrok.csv, channel: IR, repeat: 2 } }
  - set: { $config.limits.1: 300, $name: { text: 12 } }
  - expect: { D5: { pulses: { min: 3, max: 9 }, width: 10us, mean-frequency: 1kHz, over: 20ms, tolerance: 1% } }
