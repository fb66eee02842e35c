/* Soft floating point: sums of sines and square roots. */
#include <math.h>

#include "round.h"

int main(void)
{
    for (float sum = 0;; sum /= 2) {
        for (float x = 0.1f; x < 50; x += 0.37f) {
            sum += sin(x) * sqrt(x) / (1 + x * x);
        }
        end_round((int)(sum * 100));
    }
}
