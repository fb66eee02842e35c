/* Runs raw flash on simavr's ATmega328P as fast as simavr can: batched, with no real-time waits and
 * no polling of levels. Usage: simavr FLASH CYCLES. Prints the seconds that the run itself took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <avr_extint.h>
#include <sim_avr.h>

static void no_wait(avr_t *avr, avr_cycle_count_t cycles)
{
    (void)avr;
    (void)cycles;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int count, char **arguments)
{
    FILE *flash = count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (!flash) {
        return 2;
    }
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr->codeend = fread(avr->flash, 1, avr->flashend + 1, flash);
    fclose(flash);
    avr->frequency = 16000000;
    avr->sleep = no_wait;
    avr->run_cycle_limit = 1000000;
    avr_extint_set_strict_lvl_trig(avr, 0, 0);
    avr_extint_set_strict_lvl_trig(avr, 1, 0);

    const avr_cycle_count_t cycles = strtoull(arguments[2], NULL, 10);
    const double began = seconds();
    while (avr->cycle < cycles) {
        if (avr_run(avr) >= cpu_Done) {
            return 1;
        }
    }
    printf("%f\n", seconds() - began);
    return 0;
}
