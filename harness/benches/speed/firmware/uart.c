/* Sends text at 115200 baud, and polls for room in the transmitter. */
#include <avr/io.h>

int main(void)
{
    UBRR0 = 16;
    UCSR0A = _BV(U2X0);
    UCSR0B = _BV(TXEN0);
    for (;;) {
        for (const char *letter = "All work and no play\n"; *letter; letter++) {
            loop_until_bit_is_set(UCSR0A, UDRE0);
            UDR0 = *letter;
        }
    }
}
