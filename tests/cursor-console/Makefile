build/console.elf: console.c
	mkdir -p build
	avr-gcc -mmcu=atmega328p -std=gnu11 -Os -g -Wall -Wextra -Werror -o $@ $<
