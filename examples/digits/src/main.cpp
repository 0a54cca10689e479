// Classifies ten handwritten digits that the network was not trained on.
#include <stdio.h>
#include <tinyengine.h>

#include "samples.h"

// Returns the most likely digit, or a negative TINYENGINE_ERROR_*.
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

static int classify_samples()
{
    int correct = 0, total = 0;
    for (const sample &written : samples) {
        int predicted = classify(written.pixels);
        if (predicted < 0) {
            printf("inference failed with %d\n", predicted);
            return 1;
        }
        float probability = te_digits_output0_dequantize(te_digits_output0()[predicted]);
        printf("written %d, predicted %d (%d%%)\n", written.digit, predicted, (int)(100 * probability));
        correct += predicted == written.digit;
        total++;
    }
    printf("%d of %d correct\n", correct, total);
    return 0;
}

#ifdef ARDUINO
#include <Arduino.h>

// On a Nucleo, printf shares Serial's UART, which leads to the ST-LINK's USB port.
void setup()
{
    Serial.begin(115200);
}

void loop()
{
    classify_samples();
    delay(5000);
}
#else
int main()
{
    return classify_samples();
}
#endif
