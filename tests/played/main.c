// The firmware that the tests of `avrig play` play on. Each -DTWIN changes one thing.
#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <stdlib.h>

enum { ORIGINAL, WRONG_REPLY, DEAF_KNOB, STUCK_BLINK, SLOW_BLINK, NO_CRASH, DEAF_PIN, SLOW_FADE };
#ifndef TWIN
#define TWIN ORIGINAL
#endif

static volatile char command;
static uint8_t streams, fades;

ISR(USART_RX_vect) {
  char letter = UDR0;
  if (letter > ' ') command = letter;
}

static volatile uint8_t has_ticked;
ISR(TIMER2_COMPA_vect) { has_ticked = 1; }

static void await_tick(void) {
  while (!has_ticked) sleep_mode();
  has_ticked = 0;
}

static void print(const char *text) {
  for (; *text; text++) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = *text;
  }
}

static void print_number(int number) {
  char digits[7];
  print(itoa(number, digits, 10));
  print("\r\n");
}

static void obey(char letter) {
  if (letter == 'a') print("alpha\r\n");
  if (letter == 'b') print(TWIN == WRONG_REPLY ? "beta 2\r\n" : "beta\r\n");
  if (letter == 'c') print("gamma\r\n");
  if (letter == 'f') fades = 1;
  if (letter == 'k') streams = 1;
  if (letter == 'r') print("\xFE\x01");
  if (letter == 'w') wdt_enable(WDTO_60MS);
  if (letter == 't') {
    // The degree sign is two bytes, far apart.
    print("21 \xC2");
    for (uint8_t ms = 0; ms < 40; ms++) await_tick();
    print("\xB0" "C\r\n");
  }
}

// The buttons on D2 to D4: one counts in the EEPROM, one crashes, and one prints.
static void follow_buttons(void) {
  static uint8_t before;
  uint8_t down = ~PIND, pressed = down & ~before;
  before = down;
  if (pressed & _BV(PD2)) {
    uint8_t count = eeprom_read_byte(0) + 1;
    eeprom_write_byte(0, count);
    print("count ");
    print_number(count + 1);
  }
  if (pressed & _BV(PD3) && TWIN != NO_CRASH) __asm__ volatile("jmp 0x7000");
  if (pressed & _BV(PD4)) print("hello\r\n");
}

int main(void) {
  MCUSR = 0;
  wdt_disable();
  UBRR0 = 8;
  UCSR0B = _BV(RXCIE0) | _BV(RXEN0) | _BV(TXEN0);
  OCR2A = 249;
  TCCR2A = _BV(WGM21);
  TCCR2B = _BV(CS22);
  TIMSK2 = _BV(OCIE2A);
  TCCR0A = _BV(COM0A1) | _BV(WGM00);
  TCCR0B = _BV(CS01) | _BV(CS00);
  ADMUX = _BV(REFS0);
  ADCSRA = _BV(ADEN) | _BV(ADATE) | _BV(ADSC) | 7;
  DDRB = _BV(PB5) | _BV(PB1);
  PORTB = _BV(PB0);
  DDRD = _BV(PD6);
  PORTD = _BV(PD2) | _BV(PD3) | _BV(PD4) | _BV(PD5);
  sei();
  print("ready\r\n");
  for (uint16_t ms = 0;; ms++) {
    await_tick();
    // D13 blinks at 5 Hz, D6 is as bright as A0 says unless it fades, and D9 follows D8.
    if (ms % (TWIN == SLOW_BLINK ? 125 : 100) == 0 && (TWIN != STUCK_BLINK || ms == 0)) PINB = _BV(PB5);
    int knob = TWIN == DEAF_KNOB ? 204 : ADC;
    if (!fades) OCR0A = knob / 4;
    else if (ms % (TWIN == SLOW_FADE ? 8 : 4) == 0) OCR0A++;
    if (PINB & _BV(PB0) || TWIN == DEAF_PIN) PORTB |= _BV(PB1);
    else PORTB &= ~_BV(PB1);
    if (streams && ms % 20 == 0) print_number(knob);
    if (ms % 20 == 0) follow_buttons();
    char letter = command;
    command = 0;
    obey(letter);
  }
}
