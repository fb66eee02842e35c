/* Prints numbers with the C library's snprintf, and reads them back with strtol. */
#include <stdio.h>
#include <stdlib.h>

#include "round.h"

int main(void)
{
    for (uint32_t number = 1;; end_round(number)) {
        for (uint8_t line = 0; line < 100; line++) {
            char text[40];
            snprintf(text, sizeof text, "%ld %s %04x", (long)number, "mV", (unsigned)line);
            number = (uint32_t)strtol(text, NULL, 10) * 3 + 7;
        }
    }
}
