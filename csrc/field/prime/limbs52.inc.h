/* The code that all prime fields on 52-bit limbs share: the element type, packing, and unreduced
 * products. Lane j of an element holds the sum of limb[i][j] 2^(52 i). Loose limbs are signed. A
 * unit whose moduli leave much of their last word unused may define a smaller FE_LIMBS. */

#ifndef FE_LIMBS
#define FE_LIMBS (FE_WORDS * 64 / 52 + 1)
#endif
#define LIMB_MASK (((word)1 << 52) - 1)
#define EACH_LIMB(i) UNROLL for (size_t i = 0; i < FE_LIMBS; i++)

typedef enum { TIGHT = 0, LOOSE = 1, FACTOR = 2 } fe_state;

typedef struct {
    fe_state state;
    double value; /* The k of the bound [k], in a Montgomery field. */
    double limb;  /* The bound of each limb, in units of 2^52. */
} fe_bounds;

typedef struct {
    vec limb[FE_LIMBS];
    DEBUG_ONLY(fe_bounds bounds;)
} fe;

#ifdef BATCHSIG_DEBUG
/* Records the `state` and the worst-case bounds of `a`, and asserts that its limbs meet them. */
static void fe_set_bounds(fe *a, fe_state state, double value, double limb) {
    DEBUG_ASSERT(limb < 2048);
    a->bounds = (fe_bounds){state, value, limb};
    for (size_t i = 0; i < FE_LIMBS && state != FACTOR; i++) {
        int64_t lanes[LANES];
        vec_store(lanes, a->limb[i]);
        for (size_t lane = 0; lane < LANES; lane++)
            DEBUG_ASSERT(lanes[lane] >> 52 < limb &&
                         lanes[lane] >> 52 >= (state == TIGHT ? 0 : -limb));
    }
}
#endif

/* Declares that the limbs just written to `a` are tight and within [bound]. */
INLINE void fe_set_tight(fe *a, double bound) {
    (void)a, (void)bound;
    DEBUG_ONLY(fe_set_bounds(a, TIGHT, bound, 1);)
}

INLINE void limbs_from_words(fe *r, const vec words[FE_WORDS]) {
    EACH_LIMB(i) {
        size_t index = 52 * i / 64;
        unsigned shift = 52 * i % 64;
        vec limb = shift ? vec_shr(words[index], shift) : words[index];
        if (shift > 12 && index + 1 < FE_WORDS)
            limb = vec_or(limb, vec_shl(words[index + 1], 64 - shift));
        r->limb[i] = i + 1 < FE_LIMBS ? vec_and(limb, vec_set(LIMB_MASK)) : limb;
    }
}

INLINE void fe_unpack(fe *r, const vec words[FE_WORDS], double bound) {
    limbs_from_words(r, words);
    fe_set_tight(r, bound);
}

/* Packs the limbs of `a`, which must be fully reduced, into 64-bit `words`. */
INLINE void fe_pack(vec words[FE_WORDS], const fe *a) {
    UNROLL for (size_t i = 0; i < FE_WORDS; i++) {
        size_t index = 64 * i / 52;
        unsigned shift = 64 * i % 52;
        words[i] = vec_or(vec_shr(a->limb[index], shift), vec_shl(a->limb[index + 1], 52 - shift));
        if (shift > 40 && index + 2 < FE_LIMBS)
            words[i] = vec_or(words[i], vec_shl(a->limb[index + 2], 104 - shift));
    }
}

INLINE void fe_select(fe *r, lane_mask choose_a, const fe *a, const fe *b) {
    DEBUG_ONLY(fe_bounds x = a->bounds, y = b->bounds;)
    EACH_LIMB(i) {
        r->limb[i] =
            vec_barrier(vec_select(choose_a, vec_barrier(a->limb[i]), vec_barrier(b->limb[i])));
    }
    DEBUG_ONLY(fe_set_bounds(r, x.state > y.state ? x.state : y.state,
                             x.value > y.value ? x.value : y.value,
                             x.limb > y.limb ? x.limb : y.limb);)
}

INLINE void fe_add(const field *f, fe *r, const fe *a, const fe *b) {
    (void)f;
    DEBUG_ASSERT(a->bounds.state != FACTOR && b->bounds.state != FACTOR);
    EACH_LIMB(i) {
        r->limb[i] = vec_add(a->limb[i], b->limb[i]);
    }
    DEBUG_ONLY(fe_set_bounds(r, LOOSE, a->bounds.value + b->bounds.value,
                             a->bounds.limb + b->bounds.limb);)
}

/* Sets r = a + bias - b. `bias` is a multiple of p, and each of its limbs is at least that of
 * `b`. */
INLINE void limbs_sub(fe *r, const fe *a, const fe *b, const word bias[FE_LIMBS]) {
    DEBUG_ASSERT(a->bounds.state != FACTOR && b->bounds.state != FACTOR);
    EACH_LIMB(i) {
        r->limb[i] = vec_sub(vec_add(a->limb[i], vec_set(bias[i])), b->limb[i]);
    }
}

/* Sets r = a/2 mod the modulus, whose limbs are `p`. */
INLINE void limbs_half(fe *r, const fe *a, const word p[FE_LIMBS]) {
    DEBUG_ASSERT(a->bounds.state != FACTOR);
    vec even[FE_LIMBS];
    lane_mask odd = vec_test(a->limb[0], vec_set(1));
    EACH_LIMB(i) {
        even[i] = vec_select(odd, vec_barrier(vec_add(a->limb[i], vec_set(p[i]))),
                             vec_barrier(a->limb[i]));
    }
    EACH_LIMB(i) {
        r->limb[i] = vec_shr_signed(even[i], 1);
        if (i + 1 < FE_LIMBS)
            r->limb[i] = vec_add(r->limb[i], vec_shl(vec_and(even[i + 1], vec_set(1)), 51));
    }
    DEBUG_ONLY(fe_set_bounds(r, LOOSE, (a->bounds.value + 1) / 2, a->bounds.limb / 2 + 1);)
}

/* Adds the carry of each of `count` `limbs` to the next limb, without clearing the carried bits. */
INLINE void limbs_propagate(vec *limbs, size_t count) {
    UNROLL for (size_t i = 0; i + 1 < count; i++) {
        limbs[i + 1] = vec_add(limbs[i + 1], vec_shr_signed(limbs[i], 52));
    }
}

INLINE void limbs_clear_excess(fe *a) {
    UNROLL for (size_t i = 0; i + 1 < FE_LIMBS; i++) {
        a->limb[i] = vec_and(a->limb[i], vec_set(LIMB_MASK));
    }
}

/* Subtracts p from the lanes of the tight `a` that are at least p. `complement` is 2^(52 FE_LIMBS)
 * - p. */
INLINE void limbs_reduce_once(fe *a, const word complement[FE_LIMBS]) {
    vec difference[FE_LIMBS], mask = vec_set(LIMB_MASK);
    EACH_LIMB(i) {
        difference[i] = vec_add(a->limb[i], vec_set(complement[i]));
    }
    limbs_propagate(difference, FE_LIMBS);
    lane_mask reached = vec_test(difference[FE_LIMBS - 1], vec_set(LIMB_MASK + 1));
    EACH_LIMB(i) {
        a->limb[i] = vec_select(reached, vec_and(difference[i], mask), a->limb[i]);
    }
    fe_set_tight(a, 1);
}

INLINE void columns_add_product(vec *columns, vec a, vec b) {
    columns[0] = vec_add_low(columns[0], a, b);
    columns[1] = vec_add_high(columns[1], a, b);
}

#include "field/prime/products52.inc.h"

INLINE void columns_of_product(vec columns[COLUMNS], const fe *a, const fe *b) {
    columns_of_dot(columns, &a, &b, 1);
}
