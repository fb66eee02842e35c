/* Scans 8 by 8 LEDs from an interrupt, 4,000 rows a second, and moves a pattern across them.
 * The anodes are on port D, and the cathodes on D8 to D13, A0 and A1. */
#include <avr/interrupt.h>
#include <util/delay.h>

static volatile uint8_t rows[8];

ISR(TIMER2_COMPA_vect)
{
    static uint8_t row;
    row = (row + 1) % 8;
    const uint8_t cathodes = ~(1 << row);
    PORTD = 0;
    PORTB = cathodes & 0x3F;
    PORTC = cathodes >> 6;
    PORTD = rows[row];
}

int main(void)
{
    DDRD = 0xFF;
    DDRB = 0x3F;
    DDRC = 0x03;
    OCR2A = 124;
    TCCR2A = _BV(WGM21);
    TCCR2B = _BV(CS21) | _BV(CS20);
    TIMSK2 = _BV(OCIE2A);
    sei();
    for (uint8_t frame = 0;; frame++) {
        rows[frame % 8] = frame * 37;
        _delay_ms(20);
    }
}
