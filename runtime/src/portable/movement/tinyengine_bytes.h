/* Copies and fills by words where alignment allows, which newlib-nano's memcpy and memset never do. */
#ifndef TINYENGINE_BYTES_H
#define TINYENGINE_BYTES_H

#include "tinyengine_common.h"

/* Only a type that may alias others can move their values as words. */
#if defined(__GNUC__)
typedef uint32_t __attribute__((may_alias)) tinyengine_any_word;
#else
typedef unsigned char tinyengine_any_word;
#endif

void tinyengine_copy_bytes(const void *input, void *output, size_t size);

/* Repeats a value of `element` bytes through `size` bytes. */
void tinyengine_fill(const void *value, size_t element, void *output, size_t size);

#endif
