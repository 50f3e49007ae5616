/* Arithmetic for any odd modulus on 52-bit limbs, in Montgomery form; field/fe.h has the contract.
 * R = 2^(52 FE_LIMBS) is at least 16 p. The unit of a specific prime may define these macros.
 *
 *   FE_SPARSE_LIMBS    requires p = -1 mod 2^52. Bit i is set if limb i of p + 1 is not zero.
 *   FE_FULL_FROM       is the index from which all limbs of p, except the top one, are all ones.
 *   FE_MERSENNE        requires p + 1 = 2^(52 (FE_LIMBS - 1) + 1).
 *   FE_LARGE_TOP_LIMB  requires the top limb of p to have at least ESTIMATE_BITS bits.
 *   FE_MAX_BOUND       is the largest bound [k] that fits below R, up to 1024. The default is 16.
 */
#include "field/prime/limbs52.inc.h"

#ifndef FE_SPARSE_LIMBS
#define FE_SPARSE_LIMBS 0
#endif
#ifndef FE_MAX_BOUND
#define FE_MAX_BOUND 16
#endif
#ifndef FE_FULL_FROM
#define FE_FULL_FROM FE_LIMBS
#endif

/* Inlining a large product gains nothing, and overflows the instruction cache. */
#if FE_LIMBS > 5
#define PRODUCT_LINKAGE NOINLINE
#else
#define PRODUCT_LINKAGE INLINE
#endif
/* A large product carries its own result. Its caller would have to store the result a second time,
 * and stores delay the multiplier. */
#define FE_TIGHT_PRODUCTS (FE_LIMBS > 5)

enum {
    TOP = FE_LIMBS - 1,
/* Each limb of a bias borrows this much from the next limb, in units of 2^52, so it bounds the
 * limbs of a subtrahend. It is smaller in an extension field, whose products are tight and which
 * subtracts often. */
#ifdef FE_QUADRATIC
    BORROW = 16,
#else
    BORROW = 256,
#endif
    /* The number of leading bits of p from which fe_reduce estimates a quotient. */
    ESTIMATE_BITS = 40,
    RECIPROCAL_SHIFT = 12,
    /* fe_unpack_any folds down the bits of an input from this position up. */
    INPUT_BITS = 52 * FE_LIMBS - 5,
};

static void split_limbs(word limbs[FE_LIMBS], const word *a, size_t words) {
    for (size_t i = 0; i < FE_LIMBS; i++)
        limbs[i] = words_bits(a, words, 52 * i, 52);
}

static void fe_init(field *f) {
    word value[FE_WORDS + 1], p[FE_WORDS + 1] = {0}, small[FE_WORDS + 1] = {0};
    words_copy(p, f->modulus, FE_WORDS);
    split_limbs(f->limbs, p, FE_WORDS);
    words_sub(value, small, p, FE_WORDS + 1);
    split_limbs(f->complement, value, FE_WORDS + 1);
    small[0] = 1;
    words_add(value, small, p, FE_WORDS + 1);
    split_limbs(f->limbs_plus_one, value, FE_WORDS + 1);
    field_power_of_two(f, value, 52 * FE_LIMBS);
    split_limbs(f->one, value, FE_WORDS);
    field_power_of_two(f, value, 2 * 52 * FE_LIMBS);
    split_limbs(f->r_squared, value, FE_WORDS);
    for (word k = 1; k <= MAX_BIAS; k++)
        for (size_t i = 0; i < FE_LIMBS; i++)
            f->bias[k][i] = k * f->limbs[i] + (i < TOP ? (word)BORROW << 52 : 0) - (i ? BORROW : 0);
    field_power_of_two(f, value, INPUT_BITS);
    split_limbs(f->input_excess, value, FE_WORDS);
    DEBUG_ASSERT(f->bits + 52 > 52 * TOP + ESTIMATE_BITS && f->bits <= 52 * TOP + 48);
    f->top_shift = (unsigned)(max_size(52 * TOP + ESTIMATE_BITS, f->bits) - f->bits);
    word leading = words_bits(p, FE_WORDS, 52 * TOP - f->top_shift, 52);
    f->top_reciprocal = ~(word)0 / (leading + 1); /* It is scaled by 2^(52 + RECIPROCAL_SHIFT). */
    for (size_t i = FE_FULL_FROM; i < TOP; i++)
        DEBUG_ASSERT(f->limbs[i] == LIMB_MASK);
    for (size_t i = 0; i < FE_LIMBS && FE_SPARSE_LIMBS != 0; i++)
        DEBUG_ASSERT((FE_SPARSE_LIMBS >> i & 1) == (f->limbs_plus_one[i] != 0));
}

INLINE void fe_sub(const field *f, fe *r, const fe *a, const fe *b, unsigned k) {
    DEBUG_ASSERT(k <= MAX_BIAS && b->bounds.value + 0.01 < k && b->bounds.limb < BORROW);
    limbs_sub(r, a, b, f->bias[k]);
    DEBUG_ONLY(fe_set_bounds(r, LOOSE, a->bounds.value + k, a->bounds.limb + BORROW + k);)
}

INLINE void fe_half(const field *f, fe *r, const fe *a) { limbs_half(r, a, f->limbs); }

INLINE void fe_factor(const field *f, fe *a) {
    (void)f;
    DEBUG_ASSERT(a->bounds.state != FACTOR && a->bounds.value <= FE_MAX_BOUND);
    limbs_propagate(a->limb, FE_LIMBS);
    DEBUG_ASSERT((double)f->limbs[TOP] * a->bounds.value < 0x1p52);
    DEBUG_ONLY(fe_set_bounds(a, FACTOR, a->bounds.value, 1);)
}

INLINE void fe_carry(const field *f, fe *a) {
    fe_factor(f, a);
    limbs_clear_excess(a);
    DEBUG_ONLY(fe_set_tight(a, a->bounds.value);)
}

/* Returns the leading bits of `a`, on the scale of the leading bits of p. A short top limb can be
 * negative after fe_sub, but the next limb compensates, because the difference exceeds p/100. */
INLINE vec get_leading_bits(const field *f, const fe *a) {
#ifdef FE_LARGE_TOP_LIMB
    (void)f;
    return a->limb[TOP];
#else
    return vec_add(vec_shl(a->limb[TOP], f->top_shift),
                   vec_shr(a->limb[TOP - 1], 52 - f->top_shift));
#endif
}

/* The leading bits give a quotient q that is never too large, and is too small only if the
 * remainder is close to 0. Adding q (R - p) mod R subtracts q p. */
INLINE void fe_reduce(const field *f, fe *a) {
    DEBUG_ASSERT(a->bounds.state != FACTOR && a->bounds.value <= FE_MAX_BOUND);
    vec quotient = vec_add_high(vec_set(0), get_leading_bits(f, a), vec_set(f->top_reciprocal));
    quotient = vec_shr(quotient, RECIPROCAL_SHIFT);
    UNROLL for (size_t i = 0; i < min_size(TOP, FE_FULL_FROM); i++) {
        if (FE_SPARSE_LIMBS != 0 && !i)
            a->limb[i] = vec_add(a->limb[i], quotient);
        else
            columns_add_product(a->limb + i, quotient, vec_set(f->complement[i]));
    }
    a->limb[TOP] = vec_add_scaled(a->limb[TOP], quotient, f->complement[TOP]);
    limbs_propagate(a->limb, FE_LIMBS);
    EACH_LIMB(i) {
        a->limb[i] = vec_and(a->limb[i], vec_set(LIMB_MASK));
    }
    DEBUG_ASSERT(!vec_test(vec_add_high(vec_set(0), get_leading_bits(f, a),
                                        vec_set(f->top_reciprocal - f->top_reciprocal / 101)),
                           vec_set(~(word)0 << RECIPROCAL_SHIFT)));
    fe_set_tight(a, 1.01);
}

/* Reduces `a` fully. It must be tight and within [2]. */
INLINE void fe_canonical_from_tight(const field *f, fe *a) {
    DEBUG_ASSERT(a->bounds.state == TIGHT && a->bounds.value <= 2);
    limbs_reduce_once(a, f->complement);
}

INLINE void fe_canonical(const field *f, fe *a) {
    fe_reduce(f, a);
    fe_canonical_from_tight(f, a);
}

INLINE lane_mask fe_maybe_zero(const field *f, const fe *a, unsigned k) {
    DEBUG_ASSERT(a->bounds.state == TIGHT && a->bounds.value <= k);
    /* If a = j p with j < k, then a/p mod 2^52 is j, and -a/p - 1 + k is below k. */
    vec shifted = vec_add_low(vec_set(k - 1), a->limb[0], vec_set(f->negated_inverse));
    return ALL_LANES ^ vec_test(shifted, vec_set(LIMB_MASK & ~(word)15));
}

#include "field/prime/reduction52.inc.h"

/* Unpacks any `words` into `r`. The result is below R/16, which is all that a product requires of a
 * bound of [1]. */
INLINE void fe_unpack_any(const field *f, fe *r, const vec words[FE_WORDS]) {
    limbs_from_words(r, words);
    if (64 * FE_WORDS > INPUT_BITS + 1) {
        vec excess = vec_shr(r->limb[TOP], INPUT_BITS % 52);
        r->limb[TOP] = vec_and(r->limb[TOP], vec_set(((word)1 << INPUT_BITS % 52) - 1));
        r->limb[TOP] = vec_add_low(r->limb[TOP], excess, vec_set(f->input_excess[TOP]));
        UNROLL for (size_t i = 0; i < TOP; i++) {
            columns_add_product(r->limb + i, excess, vec_set(f->input_excess[i]));
        }
        limbs_propagate(r->limb, FE_LIMBS);
        limbs_clear_excess(r);
    }
    fe_set_tight(r, 1);
}

INLINE void finish_product(const field *f, fe *r, vec columns[COLUMNS]) {
    fe reduced;
    montgomery_reduce(f, &reduced, columns);
    if (FE_TIGHT_PRODUCTS) {
        limbs_propagate(reduced.limb, FE_LIMBS);
        limbs_clear_excess(&reduced);
    }
    EACH_LIMB(i) {
        r->limb[i] = reduced.limb[i];
    }
}

#ifdef BATCHSIG_DEBUG
static void set_product_bounds(fe *r, double bounds) {
    fe_set_bounds(r, FE_TIGHT_PRODUCTS ? TIGHT : LOOSE, 1 + bounds / 16,
                  FE_TIGHT_PRODUCTS ? 1 : 4 * FE_LIMBS + 1);
}
#endif

PRODUCT_LINKAGE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    vec columns[COLUMNS];
    columns_of_product(columns, a, b);
    finish_product(f, r, columns);
    DEBUG_ONLY(set_product_bounds(r, a->bounds.value * b->bounds.value);)
}

PRODUCT_LINKAGE void fe_square(const field *f, fe *r, const fe *a) {
    vec columns[COLUMNS];
    columns_of_square(columns, a);
    finish_product(f, r, columns);
    DEBUG_ONLY(set_product_bounds(r, a->bounds.value * a->bounds.value);)
}
