target: atmega328p
clock: 20MHz
firmware: ../firmware/blink-atmega328p.hex
