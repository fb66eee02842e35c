target: uno
firmware:
  path: app.hex
  build: cp ../../firmware/blink-atmega328p.hex app.hex
  sources: [../../firmware]
