target: uno
bootloader: none
firmware:
  path: app.elf
  build: avr-gcc -mmcu=atmega328p -Os -Wall -Wextra -Werror main.c -o app.elf
  sources: [main.c]
help: Turn the <knob>.
parts:
  blinker: { type: led, anode: D13 }
  lamp: { type: led, anode: D6 }
  knob: { type: potentiometer, pin: A0, position: 20%, label: how <bright> }
  count: { type: button, pin: D2 }
  crash: { type: button, pin: D3 }
  greet: { type: button, pin: D4 }
  spare: { type: button, pin: D5 }
  pad: { type: keypad, rows: [D7, D10, D11, D12], columns: [A1, A2, A3] }
