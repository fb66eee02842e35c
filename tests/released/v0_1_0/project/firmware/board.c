/*
 * Drives every kind of part from a Mega 2560, as commands on USART0 tell it.
 *
 * A command is a letter, a decimal number and a line end: see `obey`. Each contact that closes or
 * opens is printed as + or - and its name. USART1 to USART3 answer a byte with the byte plus their
 * own number. The wiring is in ../board/avrig.yaml.
 */
#define F_CPU 16000000UL

#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <stdbool.h>
#include <stdlib.h>
#include <util/delay.h>

#define NOINLINE __attribute__((noinline, noclone))

/* Scenarios read these by name. */
volatile uint8_t edges, history[4];
volatile bool stored;
volatile int16_t negated;
volatile uint32_t thousands;
volatile uint64_t huge;
volatile float half;

static volatile uint8_t received[64], head, tail, ticks, digits[2];
static volatile uint16_t blink_ms;

ISR(USART0_RX_vect) { received[head++ % sizeof received] = UDR0; }
ISR(USART1_RX_vect) { UDR1 = UDR1 + 1; }
ISR(USART2_RX_vect) { UDR2 = UDR2 + 2; }
ISR(USART3_RX_vect) { UDR3 = UDR3 + 3; }
ISR(INT4_vect) { edges++; }

/* Runs each millisecond: scans the two digits, and blinks D24. */
ISR(TIMER2_COMPA_vect)
{
    static uint16_t elapsed;
    const uint8_t digit = ++ticks & 1;
    PORTG |= 3;
    PORTC = digits[digit];
    PORTG &= ~_BV(digit);
    if (blink_ms && ++elapsed >= blink_ms) {
        elapsed = 0;
        PINA = _BV(PA2);
    }
}

static NOINLINE void put(char letter)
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

static void print_number(const char *name, uint16_t number)
{
    char text[6];
    print(name);
    print(utoa(number, text, 10));
    print("\r\n");
}

static void i2c_step(uint8_t control)
{
    TWCR = _BV(TWINT) | _BV(TWEN) | control;
    loop_until_bit_is_set(TWCR, TWINT);
}

static void i2c_write(uint8_t byte)
{
    TWDR = byte;
    i2c_step(0);
}

/* Sends `first` and then `count` bytes, which are zeros if `bytes` is null. */
static void i2c_send(uint8_t address, uint8_t first, const uint8_t *bytes, uint16_t count)
{
    i2c_step(_BV(TWSTA));
    i2c_write(address << 1);
    i2c_write(first);
    for (uint16_t index = 0; index < count; index++) {
        i2c_write(bytes ? bytes[index] : 0);
    }
    TWCR = _BV(TWINT) | _BV(TWEN) | _BV(TWSTO);
    loop_until_bit_is_clear(TWCR, TWSTO);
}

/* Clears an SSD1306 and switches it on. The one at 0x3D has 32 rows. */
static void start_screen(uint8_t address)
{
    static const uint8_t set_up[] = {0x8D, 0x14, 0x20, 0x00, 0xA1, 0xC8, 0x21, 0, 127, 0x22, 0, 7};
    static const uint8_t half_height[] = {0xA8, 31, 0xDA, 0x02}, switch_on[] = {0xAF};
    i2c_send(address, 0x00, set_up, sizeof set_up);
    i2c_send(address, 0x00, half_height, address == 0x3D ? sizeof half_height : 0);
    i2c_send(address, 0x40, NULL, 1024);
    i2c_send(address, 0x00, switch_on, sizeof switch_on);
}

/* Draws a letter P of ten pixels, with its corner at [10, 16]. */
static void draw(uint8_t address)
{
    static const uint8_t window[] = {0x21, 10, 13, 0x22, 2, 2}, columns[] = {0x1F, 5, 5, 2};
    i2c_send(address, 0x00, window, sizeof window);
    i2c_send(address, 0x40, columns, sizeof columns);
}

/* Pulses E of an HD44780: `lcd` is 4 or 8 for the width of a parallel one, or an I2C address. */
static void strobe(uint8_t lcd, bool is_data, uint8_t bits)
{
    if (lcd > 8) {
        const uint8_t lines = (bits & 0xF0) | 0x08 | is_data, pulse[] = {lines | 0x04, lines};
        i2c_send(lcd, lines, pulse, sizeof pulse);
        return;
    }
    const uint8_t enable = lcd == 8 ? _BV(PB1) : _BV(PB3);
    PORTL = bits;
    PORTB = (PORTB & ~1) | is_data;
    PINB = enable;
    _delay_us(1);
    PINB = enable;
}

static void lcd_send(uint8_t lcd, bool is_data, uint8_t byte)
{
    strobe(lcd, is_data, byte);
    if (lcd != 8) {
        strobe(lcd, is_data, byte << 4);
    }
    _delay_us(60);
}

static void start_lcd(uint8_t lcd)
{
    _delay_ms(20);
    for (uint8_t request = 0; request < 4; request++) {
        strobe(lcd, false, request < 3 || lcd == 8 ? 0x30 : 0x20);
        _delay_ms(5);
    }
    lcd_send(lcd, false, lcd == 8 ? 0x38 : 0x28);
    lcd_send(lcd, false, 0x01);
    _delay_ms(2);
    lcd_send(lcd, false, 0x0C);
}

static void write_lcd(uint8_t lcd)
{
    for (const char *text = "Kitchen\n21\337C\1"; *text; text++) {
        lcd_send(lcd, *text != '\n', *text == '\n' ? 0xC2 : *text);
    }
}

static NOINLINE void shift_out(uint16_t bits)
{
    for (uint8_t bit = 0; bit < 16; bit++, bits <<= 1) {
        PORTB = (PORTB & ~_BV(PB4)) | (bits & 0x8000 ? _BV(PB4) : 0);
        PINB = _BV(PB5);
        PINB = _BV(PB5);
    }
    PINB = _BV(PB6);
    PINB = _BV(PB6);
}

/* Holds D8 high for so many cycles, of which the second store takes two. */
#define PULSE(cycles)                                                                              \
    __asm__ volatile("sts %0, %1\n .rept %2\n nop\n .endr\n sts %0, %1"                            \
                     :                                                                             \
                     : "n"(_SFR_MEM_ADDR(PINH)), "r"((uint8_t)_BV(PH5)), "I"((cycles) - 2))

/* Sends eight WS2812 pixels, as green, red and blue. Only the first `lit` are not dark. */
static void show_pixels(uint8_t lit)
{
    static const uint8_t levels[] = {0,   255, 0,   128, 0,   0,   100, 200, 0,   0, 0,   255,
                                     255, 0,   255, 0,   255, 255, 255, 255, 255, 0, 255, 0};
    cli();
    for (uint8_t index = 0; index < sizeof levels; index++) {
        uint8_t byte = index < 3 * lit ? levels[index] : 0;
        for (uint8_t bit = 0; bit < 8; bit++, byte <<= 1) {
            if (byte & 0x80) {
                PULSE(13);
            } else {
                PULSE(6);
            }
        }
    }
    sei();
}

static uint16_t read_analog(uint8_t channel)
{
    ADMUX = _BV(REFS0) | channel;
    ADCSRA = _BV(ADEN) | _BV(ADSC) | 7;
    loop_until_bit_is_clear(ADCSRA, ADSC);
    return ADC;
}

static void store(uint16_t number)
{
    history[3] = number;
    negated = -number;
    thousands = number * 1000UL;
    huge = (uint64_t)number << 32;
    half = number / 2.0f;
    stored = true;
}

static NOINLINE void obey(char command, uint16_t number)
{
    switch (command) {
    case 'a': print_number("analog ", read_analog(number)); break;
    case 'b': blink_ms = number; break;
    case 'c': shift_out(number); break;
    case 'd': digits[0] = number >> 8; digits[1] = number; break;
    case 'e': PORTG = (PORTG & 3) | (number ? 0 : _BV(PG2)); break;
    case 'g': PULSE(40); break;
    case 'h': wdt_enable(WDTO_15MS); break;
    case 'i': start_lcd(number); break;
    case 'j': *(volatile uint8_t *)0x8000 = 1; break;
    case 'k': write_lcd(number); break;
    case 'l': PORTA = number ^ 0xE2; break;
    case 'm': PIND = _BV(PD7); PIND = _BV(PD7); PINB = _BV(PB6); PINB = _BV(PB6); break;
    case 'n': show_pixels(number); break;
    case 'o': start_screen(number); break;
    case 'p': OCR0B = number; TCCR0A = _BV(COM0B1) | _BV(WGM00); break;
    case 'q': draw(number); break;
    case 'r': print_number("eeprom ", eeprom_read_byte(0)); break;
    case 's': OCR3A = 2 * number; TCCR3A = _BV(WGM31) | (number ? _BV(COM3A1) : 0); break;
    case 't': OCR4A = number ? 1000000 / number - 1 : 0; TCNT4 = 0; TCCR4A = number ? _BV(COM4A0) : 0; break;
    case 'u': PINH = _BV(PH4); break;
    case 'v': store(number); break;
    case 'w': eeprom_write_byte(0, number); break;
    case 'x': _delay_ms(5); exit(number);
    case 'z': DDRB = number ? DDRB | _BV(PB7) : DDRB & ~_BV(PB7); break;
    default: print_number("byte ", (uint8_t)command);
    }
}

/* Prints each contact that has changed, once two scans agree. */
static NOINLINE void scan(void)
{
    static const char names[] = "123A456B789C*0#Dwxyzgh";
    static uint32_t last, printed;
    uint32_t closed = (uint32_t)((PINE >> 4 & 3) ^ 1) << 20 | (uint32_t)(~PINF >> 4 & 15) << 16;
    for (uint8_t row = 0; row < 4; row++) {
        DDRK = _BV(row);
        _delay_us(5);
        closed |= (uint16_t)(~PINK >> 4 & 15) << 4 * row;
    }
    for (uint8_t contact = 0; closed == last && closed != printed; contact++) {
        const uint32_t mask = 1UL << contact;
        if ((closed ^ printed) & mask) {
            put(closed & mask ? '+' : '-');
            put(names[contact]);
            printed ^= mask;
        }
    }
    last = closed;
}

int main(void)
{
    MCUSR = 0;
    wdt_disable();
    PORTA = 0xE2, PORTD = _BV(PD7), PORTE = _BV(PE4), PORTF = PORTK = 0xF0, PORTG = 3;
    DDRA = DDRC = DDRL = 0xFF, DDRB = 0x7F, DDRD = _BV(PD7), DDRE = _BV(PE3), DDRG = 0x27, DDRH = 0x38;
    UBRR0 = UBRR1 = UBRR2 = UBRR3 = 25;
    UCSR0B = UCSR1B = UCSR2B = UCSR3B = _BV(RXCIE0) | _BV(RXEN0) | _BV(TXEN0);
    TWBR = 12;
    TCCR0B = _BV(CS01) | _BV(CS00);
    OCR2A = 249, TCCR2A = _BV(WGM21), TCCR2B = _BV(CS22), TIMSK2 = _BV(OCIE2A);
    TCCR3A = _BV(WGM31), TCCR3B = _BV(WGM33) | _BV(WGM32), ICR3 = 39999, TCCR3B |= _BV(CS31);
    TCCR4B = _BV(WGM42) | _BV(CS41);
    EICRB = _BV(ISC40), EIFR = _BV(INTF4), EIMSK = _BV(INT4);
    sei();
    print("ready\r\n");

    char command = 0;
    for (uint16_t number = 0;;) {
        sleep_mode();
        while (tail != head) {
            const char letter = received[tail++ % sizeof received];
            if (letter == '\n') {
                obey(command, number);
            } else if (letter >= '0' && letter <= '9') {
                number = 10 * number + letter - '0';
            } else {
                command = letter;
                number = 0;
            }
        }
        if (ticks >= 4) {
            ticks -= 4;
            scan();
        }
    }
}
