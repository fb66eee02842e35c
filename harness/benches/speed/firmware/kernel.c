/* Switches between three tasks, on a 1 kHz tick and whenever one yields. Their stacks are static. */
#include <avr/interrupt.h>

#define TASKS 3
#define STACK_BYTES 160
#define REGISTERS "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define REVERSED "31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1"

static uint8_t stacks[TASKS][STACK_BYTES];
static uint16_t saved[TASKS + 1];
static uint8_t running = TASKS;
static volatile uint16_t mailbox;

__attribute__((used)) uint16_t task_stack;

__attribute__((used)) void schedule(void)
{
    saved[running] = task_stack;
    running = running >= TASKS - 1 ? 0 : running + 1;
    task_stack = saved[running];
}

__attribute__((naked, noinline, used)) void yield(void)
{
    __asm__ volatile("push r0\n in r0, __SREG__\n cli\n push r0\n"
                     ".irp n," REGISTERS "\n push r\\n\n .endr\n"
                     "clr r1\n in r24, __SP_L__\n in r25, __SP_H__\n"
                     "sts task_stack, r24\n sts task_stack + 1, r25\n"
                     "call schedule\n"
                     "lds r24, task_stack\n lds r25, task_stack + 1\n"
                     "out __SP_L__, r24\n out __SP_H__, r25\n"
                     ".irp n," REVERSED "\n pop r\\n\n .endr\n"
                     "pop r0\n out __SREG__, r0\n pop r0\n ret");
}

ISR(TIMER0_COMPA_vect, ISR_NAKED)
{
    __asm__ volatile("call yield\n reti");
}

static void produce(void)
{
    for (uint16_t state = 1;; yield()) {
        for (uint8_t round = 0; round < 16; round++) {
            state = state >> 1 ^ (state & 1 ? 0xB400 : 0);
        }
        mailbox = state;
    }
}

static void consume(void)
{
    for (volatile uint16_t sum = 0;; yield()) {
        sum += mailbox % 10;
    }
}

static void blink(void)
{
    for (uint8_t turn = 0;; turn++, yield()) {
        if (turn == UINT8_MAX) {
            PINB = _BV(PB5);
        }
    }
}

int main(void)
{
    const uint16_t tasks[TASKS] = {(uint16_t)produce, (uint16_t)consume, (uint16_t)blink};
    for (uint8_t task = 0; task < TASKS; task++) {
        uint8_t *top = &stacks[task][STACK_BYTES - 1];
        top[0] = tasks[task];
        top[-1] = tasks[task] >> 8;
        top[-3] = _BV(SREG_I);
        saved[task] = (uint16_t)(top - 35);
    }
    DDRB = _BV(PB5);
    OCR0A = 249;
    TCCR0A = _BV(WGM01);
    TCCR0B = _BV(CS01) | _BV(CS00);
    TIMSK0 = _BV(OCIE0A);
    yield();
}
