target: nano
clock: 8MHz
firmware: { path: ../firmware/blink-atmega328p.hex }
parts:
  knob: { type: potentiometer, pin: A7 }
