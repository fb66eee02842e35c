target: uno
clock: 8MHz
firmware:
  path: Lamp/Lamp.ino
  defines: [BLINKS, PAUSE_MS=50]
  libraries: [libraries]
  fqbn: arduino:avr:pro:cpu=8MHzatmega328
