/* Runs PWM at 62.5 kHz on D6, D5 and D11, and fades the last two. */
#include <avr/io.h>
#include <util/delay.h>

int main(void)
{
    DDRD = _BV(PD5) | _BV(PD6);
    DDRB = _BV(PB3);
    OCR0A = 63;
    TCCR0A = _BV(COM0A1) | _BV(COM0B1) | _BV(WGM01) | _BV(WGM00);
    TCCR2A = _BV(COM2A1) | _BV(WGM21) | _BV(WGM20);
    TCCR0B = _BV(CS00);
    TCCR2B = _BV(CS20);
    for (uint8_t level = 0;; level++) {
        OCR0B = level;
        OCR2A = ~level;
        _delay_ms(2);
    }
}
