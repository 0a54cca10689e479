/* Runs each model of cases.h on its records. For each record it writes an outcome, the outputs, then any kept inputs. */
#include <tinyengine.h>

#include "harness.h"

typedef struct {
    int (*invoke)(void);
    void (*reset)(void);
    void *(*input)(int);
    const void *(*output)(int);
    uint8_t *arena;
    uint32_t arena_bytes;
    int records, reset_at, keeps_inputs;
    const uint32_t *input_bytes, *output_bytes; /* each list ends with 0 */
} test_case;

#include "cases.h"

/* Different every time, so that no result can depend on what the arena held. */
static void poison(uint8_t *arena, uint32_t bytes)
{
    static uint32_t noise = 1;
    for (uint32_t i = 0; i < bytes; i++) {
        noise = noise * 1664525u + 1013904223u;
        arena[i] = (uint8_t)(noise >> 24);
    }
}

static void run_record(const test_case *model)
{
    poison(model->arena, model->arena_bytes);
    for (int i = 0; model->input_bytes[i]; i++) read_input(model->input(i), model->input_bytes[i]);
    outcome result = invoke_watched(model->invoke, model->arena, model->arena_bytes);
    write_output(&result, sizeof result);
    for (int i = 0; model->output_bytes[i]; i++) write_output(model->output(i), model->output_bytes[i]);
    for (int i = 0; model->keeps_inputs && model->input_bytes[i]; i++)
        write_output(model->input(i), model->input_bytes[i]);
}

void run_cases(void)
{
    for (const test_case *model = cases; model < cases + sizeof cases / sizeof *cases; model++)
        for (int record = 0; record < model->records; record++) {
            if (record == model->reset_at) model->reset();
            run_record(model);
        }
}
