/* Selects the vector operations of the back end that this unit is compiled for. The build compiles
 * each file of units/ once per back end, with BACKEND set to its name and one BACKEND_* macro
 * defined. */
#ifndef BATCHSIG_LANES_H
#define BATCHSIG_LANES_H

#include "base/arena.h"
#include "base/words.h"

#if defined(BACKEND_AVX512)
#include "lanes/avx512.h"
#elif defined(BACKEND_AVX2)
#include "lanes/avx2.h"
#elif defined(BACKEND_NEON)
#include "lanes/neon.h"
#elif defined(BACKEND_EMULATED)
#include "lanes/emulated.h"
#else
#include "lanes/serial.h"
#endif

#ifndef FLOAT_LIMBS
#define FLOAT_LIMBS 0
/* Returns sum + small * factor, for `small` below 2^32 and a product below 2^52. */
INLINE vec vec_add_scaled(vec sum, vec small, word factor) {
    return vec_add_low(sum, small, vec_set(factor));
}
#endif

/* The kernels in asm/ use the System V calling convention, which Windows does not. */
#if defined(BACKEND_PORTABLE) || defined(_WIN32)
#define HAVE_KERNELS 0
#else
#define HAVE_KERNELS 1
#endif

/* Appends the back end's name: UNIT_SYMBOL(p256) is p256_avx512, for example. */
#define UNIT_SYMBOL(name) PASTE(PASTE(name, _), BACKEND)

/* Sets pointers[lane] to element first + lane of `array`, whose `count` elements have a stride of
 * `stride` bytes. Lanes past the end point to `dummy`. */
INLINE void get_lane_pointers(void *pointers[LANES], const void *array, size_t stride, size_t first,
                              size_t count, const void *dummy) {
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        pointers[lane] =
            first + lane < count ? array_at(array, stride, first + lane) : (void *)dummy;
    }
}

#endif
