# The rig of the report's browser tests.
target: uno
firmware:
  path: build/app.elf
  build: mkdir -p build && avr-gcc -mmcu=atmega328p -Os -gdwarf-2 -Wall -Wextra -Werror main.c -o build/app.elf
parts:
  blink: { type: led, anode: D7 }
  flash: { type: led, anode: D6 }
  dimmed: { type: led, anode: D3 }
  port: { type: pcf8574, address: 0x20 }
  bits: { type: 74hc595, data: A0, clock: A1, latch: A2 }
  tap: { type: serial, rx: D1, baud: 111111 }
