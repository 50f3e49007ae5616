/* GF(2^FE_BITS - FE_DELTA) on six floating-point limbs, for 255 or 256 bits and FE_DELTA below
 * 2^33. The kernels reduce a product by folding: its upper half is multiplied by FOLD and added to
 * its lower half. */
#include "field/prime/float_limbs.inc.h"

#define FOLD ((word)FE_DELTA << (FE_FLOAT_BITS - FE_BITS)) /* This is 2^FE_FLOAT_BITS mod p. */
/* The bound, in multiples of p, of an element whose top limb is carried. */
#define FOLDED_VALUE (0.51 * (1 << (FE_FLOAT_BITS - FE_BITS)))
/* If the limbs have no spare bits, a product accepts only sums of carried elements. */
#define HAS_SPARE_BITS (FE_FLOAT_BITS > FE_BITS)

static void fe_init(field *f) {
    init_limb_constants(f);
    f->one[0] = LIMB_ONE;
}

INLINE void fe_reduce(const field *f, fe *a) {
    (void)f;
    DEBUG_ASSERT(a->bounds.limb < 64); /* The top carry times FOLD is then below 0.2 units. */
    vec top_carry = extract_carry(a->limb + TOP, TOP);
    carry_limbs(a->limb, FE_LIMBS);
    a->limb[0] = float_fma(top_carry, float_set(FOLD), a->limb[0]);
    DEBUG_ONLY(fe_set_bounds(a, PRODUCT_UNITS, FOLDED_VALUE);)
}

INLINE void fe_factor(const field *f, fe *a) { (void)f, (void)a; }

INLINE void fe_carry(const field *f, fe *a) {
    if (!HAS_SPARE_BITS)
        fe_reduce(f, a);
}

/* Without spare bits, the top limb has one more bit than its width. */
INLINE void fe_unpack(fe *r, const vec words[FE_WORDS], double bound) {
    (void)bound;
    limbs_from_words(r, words, FE_WORDS);
    DEBUG_ONLY(fe_set_bounds(r, HAS_SPARE_BITS ? 2 : 4, 2.01);)
}

INLINE void fe_unpack_any(const field *f, fe *r, const vec words[FE_WORDS]) {
    fe_unpack(r, words, 1);
    fe_carry(f, r);
}

INLINE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    (void)f;
    DEBUG_ONLY(check_product(a->bounds.limb * b->bounds.limb);)
    kernel_mul(r->limb, a->limb, b->limb);
    DEBUG_ONLY(fe_set_bounds(r, PRODUCT_UNITS, FOLDED_VALUE);)
}

INLINE void fe_square(const field *f, fe *r, const fe *a) {
    (void)f;
    DEBUG_ONLY(check_product(a->bounds.limb * a->bounds.limb);)
    kernel_square(r->limb, a->limb);
    DEBUG_ONLY(fe_set_bounds(r, PRODUCT_UNITS, FOLDED_VALUE);)
}
