/* Moves a gradient along 60 pixels on D6, with 2 ms between frames. */
#include <avr/io.h>
#include <util/delay.h>

static uint8_t frame[3 * 60];

/* A bit takes 20 cycles, and is high for 6 or 12 of them. */
static void send(uint8_t byte)
{
    uint8_t bits = 8;
    __asm__ volatile("1: out %[port], %[high]\n"
                     "rjmp .\n rjmp .\n"
                     "sbrs %[byte], 7\n out %[port], __zero_reg__\n"
                     "lsl %[byte]\n rjmp .\n rjmp .\n"
                     "out %[port], __zero_reg__\n"
                     "rjmp .\n nop\n nop\n"
                     "dec %[bits]\n brne 1b"
                     : [byte] "+r"(byte), [bits] "+r"(bits)
                     : [port] "I"(_SFR_IO_ADDR(PORTD)), [high] "r"((uint8_t)_BV(PD6)));
}

int main(void)
{
    DDRD = _BV(PD6);
    for (uint8_t phase = 0;; phase++) {
        for (uint8_t index = 0; index < sizeof frame; index++) {
            frame[index] = phase + 29 * index;
        }
        for (uint8_t index = 0; index < sizeof frame; index++) {
            send(frame[index]);
        }
        _delay_ms(2);
    }
}
