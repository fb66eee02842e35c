/* Toggles PB4 about every 1,600,000 cycles, which makes 5 Hz at 16 MHz. */
#include <avr/io.h>

int main(void)
{
    DDRB = _BV(PB4);
    for (;;) {
        __builtin_avr_delay_cycles(1600000);
        PORTB ^= _BV(PB4);
    }
}
