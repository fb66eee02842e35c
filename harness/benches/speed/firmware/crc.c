/* CRC-32, a bit at a time, over a buffer that it keeps changing. */
#include "round.h"

int main(void)
{
    static uint8_t buffer[512];
    for (uint32_t crc = 0xFFFFFFFF;; end_round(crc)) {
        for (uint16_t step = 0; step < 16 * sizeof buffer; step++) {
            const uint16_t index = step % sizeof buffer;
            crc ^= buffer[index];
            for (uint8_t bit = 0; bit < 8; bit++) {
                crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
            }
            buffer[index] = crc;
        }
    }
}
