/* GF(2^FE_BITS - FE_DELTA) on five 52-bit limbs, for 255 or 256 bits and FE_DELTA below 2^34;
 * field/fe.h has the contract. A product is reduced by folding: its upper half is multiplied by
 * FOLD and added to its lower half. A factor's top limb is below 2^TOP_BITS + 2^11, and a product's
 * limbs are below PRODUCT_LIMB * 2^52. */
#include "field/prime/limbs52.inc.h"

#define PRODUCT_LIMB 12
#define TOP_BITS (FE_BITS - 4 * 52)
#define TOP_MASK (((word)1 << TOP_BITS) - 1)
#define LOWEST_LIMB (LIMB_MASK + 1 - FE_DELTA)
#define FOLD ((word)FE_DELTA << (5 * 52 - FE_BITS)) /* This is 2^260 mod p. */

static void fe_init(field *f) { f->one[0] = f->r_squared[0] = 1; }

INLINE void fe_sub(const field *f, fe *r, const fe *a, const fe *b, unsigned k) {
    (void)f;
    /* The bias is 16 k (2^260 - FOLD), written so that each limb borrows 16 k from the next. */
    word upper = k * (((word)1 << 56) - 16), lowest = k * (((word)1 << 56) - 16 * FOLD);
    DEBUG_ASSERT(b->bounds.limb <= PRODUCT_LIMB * k);
    limbs_sub(r, a, b, (const word[]){lowest, upper, upper, upper, upper});
    DEBUG_ONLY(fe_set_bounds(r, LOOSE, 1, a->bounds.limb + 16 * k);)
}

INLINE void fe_half(const field *f, fe *r, const fe *a) {
    (void)f;
    limbs_half(r, a, (const word[]){LOWEST_LIMB, LIMB_MASK, LIMB_MASK, LIMB_MASK, TOP_MASK});
}

INLINE void fe_factor(const field *f, fe *a) {
    (void)f;
    DEBUG_ASSERT(a->bounds.state != FACTOR);
    a->limb[0] = vec_add_scaled(a->limb[0], vec_shr(a->limb[4], TOP_BITS), FE_DELTA);
    a->limb[4] = vec_and(a->limb[4], vec_set(TOP_MASK));
    limbs_propagate(a->limb, FE_LIMBS);
    DEBUG_ONLY(fe_set_bounds(a, FACTOR, 1, 1);)
}

/* After this, the element is tight and below 2 p. */
INLINE void fe_carry(const field *f, fe *a) {
    fe_factor(f, a);
    limbs_clear_excess(a);
    fe_set_tight(a, 1);
}

INLINE void fe_reduce(const field *f, fe *a) { fe_carry(f, a); }

INLINE void fe_canonical_from_tight(const field *f, fe *a) {
    (void)f;
    DEBUG_ASSERT(a->bounds.state == TIGHT);
    limbs_reduce_once(a, (const word[]){FE_DELTA, 0, 0, 0, LIMB_MASK - TOP_MASK});
}

INLINE void fe_canonical(const field *f, fe *a) {
    fe_carry(f, a);
    fe_canonical_from_tight(f, a);
}

INLINE lane_mask fe_maybe_zero(const field *f, const fe *a, unsigned k) {
    (void)f, (void)k;
    DEBUG_ASSERT(a->bounds.state == TIGHT);
    return vec_equal(a->limb[0], vec_set(0)) | vec_equal(a->limb[0], vec_set(LOWEST_LIMB));
}

/* Reduces `columns` into `r`. The top column barely exceeds 2^(2 TOP_BITS - 52). If its product
 * with FOLD has a high half, which belongs in column 5, the top column is folded first, and
 * afterwards holds only a carry. */
INLINE void fold(fe *r, vec columns[COLUMNS]) {
    if (FOLD >> (2 * 52 - 2 * TOP_BITS)) {
        columns_add_product(columns + 4, columns[9], vec_set(FOLD));
        columns[9] = vec_set(0);
    }
    limbs_propagate(columns + 5, 5);
    UNROLL for (size_t i = 0; i < 4; i++) {
        columns_add_product(columns + i, columns[5 + i], vec_set(FOLD));
    }
    columns[4] = vec_add_low(columns[4], columns[9], vec_set(FOLD));
    EACH_LIMB(i) {
        r->limb[i] = columns[i];
    }
    DEBUG_ONLY(fe_set_bounds(r, LOOSE, 1, PRODUCT_LIMB);)
}

INLINE void fe_unpack_any(const field *f, fe *r, const vec words[FE_WORDS]) {
    fe_unpack(r, words, 1);
    if (FE_BITS < 64 * FE_WORDS)
        fe_carry(f, r);
}

INLINE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    (void)f;
    vec columns[COLUMNS];
    DEBUG_ASSERT(!vec_test(vec_or(a->limb[4], b->limb[4]), vec_set(~(word)0 << (TOP_BITS + 1))));
    columns_of_product(columns, a, b);
    fold(r, columns);
}

INLINE void fe_square(const field *f, fe *r, const fe *a) {
    (void)f;
    vec columns[COLUMNS];
    columns_of_square(columns, a);
    fold(r, columns);
}
