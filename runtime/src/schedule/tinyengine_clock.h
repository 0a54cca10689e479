/* The clock of the option `timing`: the application's TINYENGINE_CLOCK, or else the DWT cycle counter. */
#ifndef TINYENGINE_CLOCK_H
#define TINYENGINE_CLOCK_H

#include <stdint.h>

#if defined(TINYENGINE_CLOCK)

/* The parentheses let it be either a function's name or a macro that takes no arguments. */
uint32_t (TINYENGINE_CLOCK)(void);
#define TINYENGINE_START_CLOCK() ((void)0)

#elif defined(__ARM_ARCH_7M__) || defined(__ARM_ARCH_7EM__) || defined(__ARM_ARCH_8M_MAIN__) || \
    defined(__ARM_ARCH_8_1M_MAIN__)

#define TINYENGINE_DEMCR (*(volatile uint32_t *)0xE000EDFCu)
#define TINYENGINE_DWT_CTRL (*(volatile uint32_t *)0xE0001000u)
#define TINYENGINE_DWT_CYCCNT (*(volatile uint32_t *)0xE0001004u)
#define TINYENGINE_DWT_LAR (*(volatile uint32_t *)0xE0001FB0u)
#define TINYENGINE_DWT_LSR (*(volatile uint32_t *)0xE0001FB4u)

#define TINYENGINE_CLOCK() TINYENGINE_DWT_CYCCNT
/* The count is never cleared, since the application may be using it too. */
#define TINYENGINE_START_CLOCK() \
    do { \
        TINYENGINE_DEMCR |= 1u << 24;                                  /* TRCENA */ \
        if (TINYENGINE_DWT_LSR & 1u) TINYENGINE_DWT_LAR = 0xC5ACCE55u; /* the Cortex-M7 has a lock */ \
        TINYENGINE_DWT_CTRL |= 1u;                                     /* CYCCNTENA */ \
    } while (0)

#else
#error "timing=true, but this core has no cycle counter: build with -DTINYENGINE_CLOCK=f, for your own uint32_t f(void)"
#endif

#endif
