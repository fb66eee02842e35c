# Builds the stored images. The tests never run it, so no verdict depends on the compiler.
FLAGS = -std=gnu11 -Os -Wall -Wextra -Werror

all: board.elf board.hex blink-atmega328p.hex blink-atmega2560.hex blink-attiny85.hex

board.elf: board.c
	avr-gcc -mmcu=atmega2560 $(FLAGS) -gdwarf-4 -gno-record-gcc-switches -fdebug-prefix-map=$(CURDIR)=. $< -o $@

%.hex: %.elf
	avr-objcopy -O ihex $< $@

blink-%.elf: blink.c
	avr-gcc -mmcu=$* $(FLAGS) $< -o $@
