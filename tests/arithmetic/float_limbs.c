/* Exposes the floating-point limbs of one field to test_float_limbs.py, which supplies the macros
 * of a unit. Each array holds blocks of raw limbs. */
#include "field/fe.h"

#if MAX_WIDE_TERMS > 1
typedef fe fp;
#include "field/extension/lazy_reduction.inc.h"
#endif

static field f;

const double limits[] = {FE_LIMBS,          FE_FLOAT_BITS, FE_MONTGOMERY,
                         MAX_PRODUCT_UNITS, PRODUCT_UNITS, MAX_WIDE_TERMS};

void set_modulus(const word *modulus) {
    static const field_ops ops = FIELD_OPS;
    field_init(&f, &ops, modulus);
}

void multiply(fe *a, const fe *b) { fe_mul(&f, a, a, b); }
void square(fe *a) { fe_square(&f, a, a); }
void halve(fe *a) { fe_half(&f, a, a); }
void reduce(fe *a) { fe_reduce(&f, a); }
void make_canonical(fe *a) { fe_canonical(&f, a); }
lane_mask find_possible_zeros(const fe *a) { return fe_maybe_zero(&f, a, 0); }

#if MAX_WIDE_TERMS > 1
/* Sets a[0] to the sum of 2 `count` products a[i] b[i]. */
void sum_products(fe *a, const fe *b, size_t count) {
    const fe *x[] = {a, a + 1, a + 2, a + 3, a + 4, a + 5};
    const fe *y[] = {b, b + 1, b + 2, b + 3, b + 4, b + 5};
    wide_sum sum;
    wide_dot(&sum, x, y, count);
    wide_finish(&f, a, &sum, x + count, y + count, count);
}
#endif
