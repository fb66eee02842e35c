/* Programs that share data with interrupts, each with a bug that can be switched on. The pins A0 to A3
   that are held low give the program's number, and A4 switches the bug on. Every window is a few
   cycles wide, in a loop of about a millisecond. */
#define F_CPU 16000000UL
#include <avr/interrupt.h>
#include <avr/io.h>
#include <stdbool.h>
#include <stdlib.h>
#include <util/delay.h>

enum {
    TORN_READ, LOST_UPDATE, SHARED_PORT, RING_WRAP, TORN_WRITE, TIMER_TEMP, CARRY, TAKE_AND_CLEAR,
    SERIAL_COUNT, LATE_CLEAR, READ_TWICE, MASKED, AFTER_TICK, ONE_SHOT, TICK_CARRY, FIELDS
};

#define RING 8
#define LAMP (1 << PB5)

/* Runs a statement with interrupts off, unless the bug is on. */
#define GUARDED(statement) do { if (!has_bug) cli(); statement; sei(); } while (0)

static uint8_t program;
static bool has_bug;

static volatile uint16_t position = 0x00FF, limit = 0x00FF, pulses, ticks, shown;
static volatile uint8_t credit, events, taken, flag, answered;
static volatile uint8_t ring[RING], head, tail, waiting;
static volatile struct { uint8_t row, column; uint16_t distance; } cursor = { .distance = 0x00FF };

static uint16_t other(uint16_t value) { return value == 0x00FF ? 0x0100 : 0x00FF; }

ISR(INT0_vect) {
    switch (program) {
    case LOST_UPDATE: credit += 10; break;
    case CARRY: pulses++; break;
    case TAKE_AND_CLEAR: events++; break;
    case LATE_CLEAR: flag = 1; break;
    case FIELDS: cursor.row++; cursor.column++; cursor.distance = other(cursor.distance); break;
    default: position = other(position);
    }
}

ISR(TIMER0_COMPA_vect) {
    switch (program) {
    case SHARED_PORT: PORTB ^= 1; break;
    case RING_WRAP:
        for (; tail != head; tail = (tail + 1) % RING) {
            if (!ring[tail]) abort();
            ring[tail] = 0;
        }
        break;
    case TORN_WRITE: shown = limit; break;
    case TIMER_TEMP: OCR1B = 0x0200; break;
    case TICK_CARRY: ticks++; break;
    case ONE_SHOT: TCCR0B = 0; position = other(position); break;
    default: position = other(position); flag = 1;
    }
}

ISR(USART_RX_vect) {
    ring[head] = UDR0;
    head = (head + 1) % RING;
    waiting++;
}

static void start_ticks(void) {
    TCCR0A = 1 << WGM01;
    OCR0A = 200;
    TIMSK0 = 1 << OCIE0A;
    TCCR0B = 3;
}

static void check(uint16_t value) {
    if (value != 0x00FF && value != 0x0100) PORTB |= LAMP;
}

static void step(void) {
    uint16_t value;
    switch (program) {
    case TORN_READ: GUARDED(value = position); check(value); break;
    case LOST_UPDATE: GUARDED(credit--); break;
    case SHARED_PORT: if (has_bug) PORTB ^= 2; else PINB = 2; break;
    case RING_WRAP:
        ring[head] = 1;
        if (has_bug) {
            head++;
            if (head == RING) head = 0;
        } else {
            head = (head + 1) % RING;
        }
        break;
    case TORN_WRITE: value = other(limit); GUARDED(limit = value); break;
    case TIMER_TEMP: GUARDED(OCR1A = 0x0100); break;
    case CARRY: GUARDED(value = pulses); shown = value; break;
    case TAKE_AND_CLEAR: GUARDED(value = events; events = 0); taken += value; break;
    case SERIAL_COUNT:
        if (waiting) {
            UDR0 = ring[tail];
            tail = (tail + 1) % RING;
            GUARDED(waiting--);
        }
        break;
    case LATE_CLEAR:
        if (flag) {
            if (!has_bug) flag = 0;
            answered++;
            _delay_ms(5);
            if (has_bug) flag = 0;
        }
        break;
    case READ_TWICE:
        do value = position; while (!has_bug && value != position);
        check(value);
        break;
    case MASKED:
        EIMSK = has_bug;
        value = position;
        EIMSK = 1;
        check(value);
        break;
    case AFTER_TICK:
        for (flag = 0; !has_bug && !flag;) {}
        check(position);
        break;
    case ONE_SHOT:
        TCNT0 = 190;
        TCCR0B = 3;
        _delay_us(100);
        check(position);
        break;
    case TICK_CARRY: GUARDED(value = ticks); shown = value; break;
    case FIELDS:
        shown = cursor.row | cursor.column << 8;
        GUARDED(value = cursor.distance);
        check(value);
        break;
    }
}

int main(void) {
    PORTC = 0x1F;
    PORTD = 1 << PD2;
    DDRB = LAMP | 3;
    _delay_us(10);
    program = ~PINC & 0xF;
    has_bug = !(PINC & 0x10);
    EICRA = 1 << ISC01;
    EIMSK = 1 << INT0;
    UBRR0 = 16;
    UCSR0B = 1 << RXEN0 | 1 << TXEN0 | 1 << RXCIE0;
    const uint16_t ticking = 1 << SHARED_PORT | 1 << RING_WRAP | 1 << TORN_WRITE | 1 << TIMER_TEMP
        | 1 << AFTER_TICK | 1 << ONE_SHOT | 1 << TICK_CARRY;
    if (ticking >> program & 1) start_ticks();
    sei();
    for (;;) {
        step();
        _delay_us(1003);
    }
}
