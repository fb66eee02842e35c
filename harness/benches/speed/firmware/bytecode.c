/* Runs a random program on a stack machine, with a call through a pointer for every few instructions. */
#include "round.h"

static uint8_t stack[16], top;

static uint8_t *slot(uint8_t depth) { return &stack[(uint8_t)(top - depth) % sizeof stack]; }
static void add(void) { *slot(1) += *slot(0); top--; }
static void mix(void) { *slot(0) = *slot(0) * 5 + 1; }
static void copy(void) { top++; *slot(0) = *slot(1); }
static void toggle(void) { *slot(0) ^= *slot(2); }

int main(void)
{
    static void (*const operations[])(void) = {add, mix, copy, toggle};
    for (uint16_t state = 1;; end_round(*slot(0))) {
        for (uint16_t step = 0; step < 20000; step++) {
            state = state * 25173 + 13849;
            operations[state >> 14]();
        }
    }
}
