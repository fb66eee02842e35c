target: atmega2560
clock: 16000kHz
firmware: ../firmware/blink-atmega2560.hex
