/* The instruction set extensions that this CPU and its operating system support. */
#ifndef BATCHSIG_CPU_H
#define BATCHSIG_CPU_H

#include "base/base.h"

enum {
    CPU_ADX = 1,  /* It includes BMI1, BMI2 and PCLMULQDQ. */
    CPU_AVX2 = 2, /* It includes AVX, FMA, and SSE4.2 and POPCNT, which compilers assume. */
    CPU_IFMA = 4, /* It includes AVX-512 F, BW, DQ and VL, and VPCLMULQDQ. */
    CPU_CARRYLESS = 8,
    CPU_SHA256 = 16, /* On x86, it includes SSSE3. */
    CPU_SHA512 = 32,
    /* Its 64-bit multiplier is so slow that floating-point limbs are estimated to be faster. */
    CPU_NEOVERSE_N1 = 64,
};

/* Returns the bitwise OR of the CPU_* flags that apply. */
unsigned detect_cpu_features(void);

#endif
