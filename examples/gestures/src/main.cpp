// Classifies windows of accelerometer readings, in integers only: a Cortex-M0+ has no FPU.
#include <stdio.h>
#include <string.h>
#include <tinyengine.h>

#include "samples.h"

static_assert(sizeof samples[0].readings == TE_GESTURES_INPUT0_BYTES, "samples.h does not match the model");

// Returns the most likely gesture, or a negative TINYENGINE_ERROR_*.
static int classify(const int8_t *readings)
{
    // train.py gives the input the sensor's own scale.
    memcpy(te_gestures_input0(), readings, TE_GESTURES_INPUT0_BYTES);
    int status = te_gestures_invoke();
    if (status != 0)
        return status;

    const te_gestures_output0_t *scores = te_gestures_output0();
    int best = 0;
    for (int gesture = 1; gesture < TE_GESTURES_OUTPUT0_COUNT; gesture++)
        if (scores[gesture] > scores[best])
            best = gesture;
    return best;
}

static int classify_samples()
{
    int correct = 0, total = 0;
    for (const sample &made : samples) {
        int predicted = classify(made.readings);
        if (predicted < 0) {
            printf("inference failed with %d\n", predicted);
            return 1;
        }
        // An int8 softmax counts in 256ths.
        int percent = (te_gestures_output0()[predicted] - TE_GESTURES_OUTPUT0_ZERO_POINT) * 100 / 256;
        printf("made %s, predicted %s (%d%%)\n", gesture_names[made.gesture], gesture_names[predicted], percent);
        correct += predicted == made.gesture;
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
