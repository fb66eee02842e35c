/* Runs raw flash on simavr as fast as simavr can: batched, with no real-time waits, no printing and
 * no polling of levels. Nothing is attached but an I2C device that acknowledges every byte.
 * Usage: simavr FLASH CYCLES CHIP. Prints the seconds that the run itself took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <avr_extint.h>
#include <avr_twi.h>
#include <avr_uart.h>
#include <sim_avr.h>

static void no_wait(avr_t *avr, avr_cycle_count_t cycles)
{
    (void)avr;
    (void)cycles;
}

static void acknowledge(avr_irq_t *irq, uint32_t value, void *input)
{
    (void)irq;
    const avr_twi_msg_irq_t message = {.u.v = value};
    if (message.u.twi.msg & (TWI_COND_START | TWI_COND_WRITE)) {
        avr_raise_irq(input, avr_twi_irq_msg(TWI_COND_ACK, message.u.twi.addr, 1));
    }
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int count, char **arguments)
{
    FILE *flash = count == 4 ? fopen(arguments[1], "rb") : NULL;
    if (!flash) {
        return 2;
    }
    avr_t *avr = avr_make_mcu_by_name(arguments[3]);
    avr_init(avr);
    avr->codeend = fread(avr->flash, 1, avr->flashend + 1, flash);
    fclose(flash);
    avr->frequency = 16000000;
    avr->sleep = no_wait;
    avr->run_cycle_limit = 1000000;
    for (uint8_t line = 0; line < 8; line++) {
        avr_extint_set_strict_lvl_trig(avr, line, 0);
    }
    uint32_t no_flags = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), acknowledge,
                            avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT));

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
