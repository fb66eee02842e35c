target: uno
firmware: ../firmware/blink-atmega328p.hex
