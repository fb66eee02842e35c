// A command parser with a text and a binary protocol. Holding a pin low at reset plants a bug.
//
//   D8   `NAME text` copies the text without looking at its length
//   D9   a frame whose length is 255 is summed for ever
//   D10  a frame that holds a magic number calls a null pointer
//   D11  `GET n` does not check its index
//   D12  with the knob at one level, the button turns on both motors
//   D13  the ring of `MARK`s wraps one place too late

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_NAME = 1, ENDLESS_SUM = 2, MAGIC = 4, BAD_INDEX = 8, BOTH_MOTORS = 16, LATE_WRAP = 32 };
enum { START = 0xA5, FORWARD = 1 << PD4, BACKWARD = 1 << PD5, BUTTON = 1 << PD2 };

static uint8_t bugs;
static volatile uint8_t queue[16], head, tail, marks[8], next_mark;
static char line[48], name[12];
static uint8_t length, frame[8], settings[6] = {1, 2, 3, 5, 8, 13};
static void (*volatile unlock)(void);

ISR(USART_RX_vect) {
  uint8_t byte = UDR0, next = (head + 1) % sizeof queue;
  if (next != tail) {
    queue[head] = byte;
    head = next;
  }
}

static uint8_t receive(void) {
  while (head == tail) {
  }
  uint8_t byte = queue[tail];
  tail = (tail + 1) % sizeof queue;
  return byte;
}

static void send(uint8_t byte) {
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = byte;
}

static void run_command(void) {
  if (strncmp_P(line, PSTR("NAME "), 5) == 0) {
    if ((bugs & LONG_NAME) || strlen(line + 5) < sizeof name) {
      strcpy(name, line + 5);
    }
    send(name[0]);
  } else if (strncmp(line, "GET ", 4) == 0) {
    uint8_t index = atoi(line + 4);
    uint8_t limit = bugs & BAD_INDEX ? 200 : sizeof settings;
    send(index < limit ? settings[index] : '?');
  } else if (strcmp(line, "MARK") == 0) {
    marks[next_mark++] = settings[0];
    if (next_mark == sizeof marks + !!(bugs & LATE_WRAP)) {
      next_mark = 0;
    }
  } else if (strcmp(line, "RESET") == 0) {
    memset(settings, 0, sizeof settings);
  }
}

// A frame is START, the type 0x17, a length, that many bytes, and their sum.
static void run_frame(void) {
  if (receive() != 0x17) {
    return;
  }
  uint8_t count = receive(), sum = 0;
  if (bugs & ENDLESS_SUM) {
    for (volatile uint8_t step = 0; step <= count; step++) {
    }
  }
  if (count > sizeof frame) {
    return;
  }
  for (uint8_t index = 0; index < count; index++) {
    sum += frame[index] = receive();
  }
  uint32_t key;
  memcpy(&key, frame, sizeof key);
  if (receive() == sum && count == sizeof key && key == 0xC0FFEE42 && (bugs & MAGIC)) {
    unlock();
  }
}

static void steer(void) {
  ADCSRA |= 1 << ADSC;
  loop_until_bit_is_clear(ADCSRA, ADSC);
  uint16_t level = ADC;
  uint8_t motors = level < 700 ? FORWARD : BACKWARD;
  if ((bugs & BOTH_MOTORS) && level == 700) {
    motors |= FORWARD;
  }
  PORTD = BUTTON | motors;
}

int main(void) {
  PORTB = 0x3F;
  PORTD = BUTTON;
  DDRD = FORWARD | BACKWARD;
  ADMUX = 1 << REFS0;
  ADCSRA = 1 << ADEN | 7;
  UBRR0 = 8;
  UCSR0B = 1 << RXCIE0 | 1 << RXEN0 | 1 << TXEN0;
  bugs = ~PINB;
  sei();
  send('>');
  for (;;) {
    if (!(PIND & BUTTON)) {
      steer();
    }
    if (head == tail) {
      continue;
    }
    uint8_t byte = receive();
    if (byte == START) {
      run_frame();
    } else if (byte == '\n') {
      line[length] = 0;
      length = 0;
      run_command();
    } else if (length < sizeof line - 1) {
      line[length++] = byte;
    }
  }
}
