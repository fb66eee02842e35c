/* Sends a result after each round of work. QEMU is timed by these bytes, so a round is long enough for them to cost
 * it nothing. */
#include <avr/io.h>
#include <stdint.h>

static inline void end_round(uint8_t result)
{
    UCSR0B = _BV(TXEN0);
    UDR0 = result;
}
