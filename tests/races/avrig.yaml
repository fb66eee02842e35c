# A firmware with one race in each of its programs. A0 to A3 choose the program, and A4 held low
# switches its bug on.
target: uno
firmware:
  path: build/races.elf
  build: mkdir -p build && avr-gcc -mmcu=atmega328p -std=gnu11 -Os -gdwarf-4 -Wall -Wextra -Werror races.c -o build/races.elf
parts:
  go: { type: button, pin: D2, bounce: 0ms, hold: 2ms, gap: 2ms }
