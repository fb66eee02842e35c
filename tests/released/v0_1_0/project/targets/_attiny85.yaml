target: attiny85
clock: 8MHz
firmware: ../firmware/blink-attiny85.hex
