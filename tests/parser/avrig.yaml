target: uno
firmware: { path: build/parser.elf, build: make }
parts:
  go: { type: button, pin: D2, hold: 2ms, gap: 2ms, bounce: 0ms }
  knob: { type: potentiometer, pin: A0 }
  forward: { type: led, anode: D4 }
  backward: { type: led, anode: D5 }
