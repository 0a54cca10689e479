/* The harness on the host, where AddressSanitizer guards the arena. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static FILE *inputs, *outputs;

void read_input(void *to, uint32_t bytes)
{
    if (fread(to, 1, bytes, inputs) != bytes) abort();
}

void write_output(const void *from, uint32_t bytes)
{
    if (fwrite(from, 1, bytes, outputs) != bytes || fflush(outputs)) abort();
}

outcome invoke_watched(int (*invoke)(void), uint8_t *arena, uint32_t arena_bytes)
{
    (void)arena;
    (void)arena_bytes;
    return (outcome){invoke(), 0, 0};
}

int main(void)
{
    inputs = fopen("inputs.bin", "rb");
    outputs = fopen("outputs.bin", "wb");
    run_cases();
    return fclose(inputs) || fclose(outputs);
}
