/* Does a little of all that the report shows, at times that follow from its 10 ms tick. */
#include <avr/io.h>
#include <stdlib.h>

static void put(char letter)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = letter;
}

static void print(const char *text)
{
    while (*text) {
        put(*text++);
    }
}

static void spi_send(uint8_t mode, uint8_t byte)
{
    SPCR = _BV(SPE) | _BV(MSTR) | mode;
    SPDR = byte;
    loop_until_bit_is_set(SPSR, SPIF);
}

static void twi_do(uint8_t action)
{
    TWCR = _BV(TWINT) | _BV(TWEN) | action;
    loop_until_bit_is_set(TWCR, TWINT);
}

static void twi_write(uint8_t address, uint8_t byte)
{
    twi_do(_BV(TWSTA));
    TWDR = address << 1;
    twi_do(0);
    TWDR = byte;
    twi_do(0);
    TWCR = _BV(TWINT) | _BV(TWEN) | _BV(TWSTO);
    loop_until_bit_is_clear(TWCR, TWSTO);
}

static void use_buses(void)
{
    spi_send(0, 0x5C);
    spi_send(_BV(CPOL) | _BV(CPHA) | _BV(DORD), 0xA1);
    spi_send(_BV(CPHA), 0x83);
    twi_write(0x20, 0x5A);
    twi_write(0x21, 0x01);
    /* A shift register has its data on A0, its clock on A1 and its latch on A2. */
    for (uint8_t bit = 0x80; bit; bit >>= 1) {
        PORTC = (0xC5 & bit) != 0;
        PORTC |= _BV(1);
    }
    PORTC = _BV(2);
}

/* Toggles D2 at intervals that do not compress. */
static void make_noise(void)
{
    for (uint16_t state = 1;;) {
        state = state * 25173 + 13849;
        PIND = _BV(2);
        for (uint8_t wait = state >> 11; wait; wait--) {
            __asm__ volatile("");
        }
    }
}

int main(void)
{
    DDRB = _BV(2) | _BV(3) | _BV(5);
    DDRC = 0x07;
    DDRD = _BV(2) | _BV(3) | _BV(6) | _BV(7);
    TWBR = 72;
    UBRR0 = 8;
    UCSR0B = _BV(TXEN0) | _BV(RXEN0);
    OCR1A = 19999;
    TCCR1B = _BV(WGM12) | _BV(CS11);
    print("  </script><img src=x>  21 \xC2\xB0" "C\x01\r\n");
    use_buses();

    for (uint16_t tick = 1;; tick++) {
        loop_until_bit_is_set(TIFR1, OCF1A);
        TIFR1 = _BV(OCF1A);
        /* D7 changes every 50 ms, and D6 is high from 70 to 80 ms. */
        PORTD = (tick / 5 % 2) << 7 | (tick == 7) << 6;
        if (tick == 12) {
            /* D3 gets a duty of 64 in 256. */
            OCR2B = 63;
            TCCR2A = _BV(COM2B1) | _BV(WGM21) | _BV(WGM20);
            TCCR2B = _BV(CS22);
        }
        if (bit_is_set(UCSR0A, RXC0) && UDR0 == 'n') {
            make_noise();
        }
        char digits[6];
        print("tick  ");
        print(utoa(tick, digits, 10));
        put('\n');
    }
}
