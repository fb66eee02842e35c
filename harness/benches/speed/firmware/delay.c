/* Blinks with Arduino's `delay`, for a compiler that cannot build the whole of Arduino's core. */
#include <Arduino.h>

int main(void)
{
    init();
    for (DDRB = _BV(PB5);; PINB = _BV(PB5)) {
        delay(500);
    }
}
