/* Clocks bytes out on D11 and D13 as fast as C does, and latches each on D10. */
#include <avr/io.h>

int main(void)
{
    DDRB = _BV(PB2) | _BV(PB3) | _BV(PB5);
    for (uint8_t byte = 0;; byte += 37) {
        for (uint8_t mask = 0x80; mask; mask >>= 1) {
            if (byte & mask) {
                PORTB |= _BV(PB3);
            } else {
                PORTB &= ~_BV(PB3);
            }
            PORTB |= _BV(PB5);
            PORTB &= ~_BV(PB5);
        }
        PORTB |= _BV(PB2);
        PORTB &= ~_BV(PB2);
    }
}
