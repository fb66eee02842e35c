/* A terminal for the tests of messages. It echoes every byte, and saves a W in the EEPROM.
 * These bytes choose another mode, if they are the first of all:
 *
 *   '!'  answers each line as a CNC controller does, 5 ms after taking it from a buffer of 16 bytes
 *   '~'  takes a byte every 3 ms from that buffer and echoes it, under XON and XOFF
 *   '@'  says "ok" every 10 ms, whatever it gets
 *   '#'  prints a number that depends on the time, and lights the lamp if the next line is that number
 */
enum { SIZE = 16, XON = 0x11, XOFF = 0x13 };

static volatile uint8_t buffer[SIZE], head, tail, is_paused, has_flow_control;

ISR(USART_RX_vect)
{
    uint8_t byte = UDR0, count = head - tail;
    if (count == SIZE) {
        PORTB = RED;
        return;
    }
    buffer[head++ % SIZE] = byte;
    if (has_flow_control && count == SIZE / 2 && !is_paused) {
        is_paused = 1;
        put(XOFF);
    }
}

static uint8_t take(void)
{
    while (head == tail) {
    }
    return buffer[tail++ % SIZE];
}

static const char *take_line(void)
{
    static char line[40];
    uint8_t length = 0;
    while ((line[length] = take()) != '\n') {
        length++;
    }
    line[length] = 0;
    return line;
}

int main(void)
{
    DDRB = 0x27;
    TCCR1B = _BV(CS10);
    serial_begin();
    UCSR0B |= _BV(RXCIE0);
    sei();
    uint8_t first = take();
    while (first == '!') {
        const char *line = take_line();
        _delay_ms(5);
        print(line[0] == 'G' ? "ok\r\n" : line[0] == 'M' ? "broken\r\n" : "error:20\r\n");
    }
    while (first == '~') {
        has_flow_control = 1;
        _delay_ms(3);
        uint8_t byte = take();
        cli();
        put(byte);
        if (is_paused && head == tail && byte != '.') {
            is_paused = 0;
            put(XON);
        }
        sei();
    }
    while (first == '@') {
        print("ok\n");
        _delay_ms(10);
    }
    while (first == '#') {
        uint16_t secret = TCNT1;
        print_number(secret);
        PORTB = strtoul(take_line(), 0, 10) == secret ? LAMP : 0;
    }
    for (put(first);;) {
        uint8_t byte = take();
        put(byte);
        if (byte == 'W') {
            eeprom_write_byte(0, byte);
        }
    }
}
