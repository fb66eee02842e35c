/* Soft floating point: sums of sines and square roots. */
#include <avr/io.h>
#include <math.h>

int main(void)
{
    for (float sum = 0;; sum /= 2) {
        for (float x = 0.1f; x < 50; x += 0.37f) {
            sum += sin(x) * sqrt(x) / (1 + x * x);
        }
        GPIOR0 = (int)(sum * 100);
    }
}
