/* Sends a buffer over hardware SPI at 8 MHz, and polls for the end of each byte. */
#include <avr/io.h>

static uint8_t buffer[64];

int main(void)
{
    DDRB = _BV(PB2) | _BV(PB3) | _BV(PB5);
    SPCR = _BV(SPE) | _BV(MSTR);
    SPSR = _BV(SPI2X);
    for (uint8_t turn = 0;; turn++) {
        buffer[turn % sizeof buffer] += turn;
        PORTB &= ~_BV(PB2);
        for (uint8_t index = 0; index < sizeof buffer; index++) {
            SPDR = buffer[index];
            loop_until_bit_is_set(SPSR, SPIF);
        }
        PORTB |= _BV(PB2);
    }
}
