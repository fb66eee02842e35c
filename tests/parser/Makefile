build/parser.elf: parser.c
	mkdir -p build
	avr-gcc -mmcu=atmega328p -std=gnu11 -Os -gdwarf-2 -Wall -Wextra -Werror -o $@ $<
