/* The Jacobi symbol of one public number, which is several times faster than Euler's criterion. */
#ifndef BATCHSIG_JACOBI_H
#define BATCHSIG_JACOBI_H

#include "base/words.h"

/* Returns true only if `value` is a nonzero square mod the odd prime `modulus`. Both have `count`
 * words, up to MAX_WORDS. No bound on the steps is proven, so it also returns false after four
 * times their usual number, and the caller must treat false as undecided. */
bool is_proven_square_var(const word *value, const word *modulus, size_t count);

#endif
