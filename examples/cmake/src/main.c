/* Classifies ten handwritten digits that the network was not trained on. */
#include <stdio.h>
#include <tinyengine.h>

#include "samples.h"

/* Returns the most likely digit, or a negative TINYENGINE_ERROR_*. */
static int classify(const uint8_t *pixels)
{
    te_digits_input0_t *image = te_digits_input0();
    for (int i = 0; i < TE_DIGITS_INPUT0_COUNT; i++)
        image[i] = te_digits_input0_quantize((float)pixels[i] / SAMPLE_FULL_INK);

    int status = te_digits_invoke();
    if (status != 0)
        return status;

    const te_digits_output0_t *scores = te_digits_output0();
    int best = 0;
    for (int digit = 1; digit < TE_DIGITS_OUTPUT0_COUNT; digit++)
        if (scores[digit] > scores[best])
            best = digit;
    return best;
}

int main(void)
{
    int correct = 0, total = sizeof samples / sizeof samples[0];
    for (int i = 0; i < total; i++) {
        int predicted = classify(samples[i].pixels);
        if (predicted < 0) {
            printf("inference failed with %d\n", predicted);
            return 1;
        }
        printf("written %d, predicted %d\n", samples[i].digit, predicted);
        correct += predicted == samples[i].digit;
    }
    printf("%d of %d correct\n", correct, total);
    return 0;
}
