/* Steps two motors along a line from a 30 kHz interrupt. A second interrupt ends each pulse. */
#include <avr/interrupt.h>

#define STEP_X _BV(PD2)
#define STEP_Y _BV(PD3)

static volatile uint16_t steps_left;
static volatile uint16_t slope;

ISR(TIMER1_COMPA_vect)
{
    static uint16_t error;
    const uint16_t before = error;
    error += slope;
    PORTD |= error < before ? STEP_X | STEP_Y : STEP_X;
    TCNT2 = 256 - 20;
    TCCR2B = _BV(CS21);
    steps_left--;
}

ISR(TIMER2_OVF_vect)
{
    PORTD &= ~(STEP_X | STEP_Y);
    TCCR2B = 0;
}

int main(void)
{
    DDRD = STEP_X | STEP_Y | _BV(PD5);
    OCR1A = 532;
    TCCR1B = _BV(WGM12) | _BV(CS10);
    TIMSK1 = _BV(OCIE1A);
    TIMSK2 = _BV(TOIE2);
    for (;;) {
        cli();
        steps_left = 200;
        slope += 12345;
        PORTD ^= _BV(PD5);
        sei();
        while (steps_left) {
        }
    }
}
