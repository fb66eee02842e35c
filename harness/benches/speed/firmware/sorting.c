/* Sorts 300 pseudo-random numbers with the C library's qsort, over and over. */
#include <stdlib.h>

#include "round.h"

enum { COUNT = 300 };

static int compare(const void *left, const void *right)
{
    const uint16_t a = *(const uint16_t *)left, b = *(const uint16_t *)right;
    return (a > b) - (a < b);
}

int main(void)
{
    static uint16_t numbers[COUNT];
    for (uint16_t state = 1;;) {
        for (uint16_t index = 0; index < COUNT; index++) {
            numbers[index] = state = state * 25173 + 13849;
        }
        qsort(numbers, COUNT, sizeof *numbers, compare);
        end_round(numbers[COUNT / 2]);
    }
}
