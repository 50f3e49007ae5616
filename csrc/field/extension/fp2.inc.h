/* Implements Fp2 = Fp[u] with u^2 = -1, under the contract of field/fe.h. A bound applies to both
 * parts. Products are tight and within [1.01], and a factor is also tight. */
#include "field/extension/lazy_reduction.inc.h"

enum { FP_WORDS = FE_WORDS };
#undef FE_WORDS
#define FE_WORDS (2 * FP_WORDS)
#define FE_DEGREE 2

typedef struct {
    fp real, imaginary;
} fe;

#define EACH_PART(i) UNROLL for (size_t i = 0; i < 2; i++)
#define PART(a, i) ((i) ? &(a)->imaginary : &(a)->real)

static void fe_init(field *f) { fp_init(f); }

INLINE void fe_add(const field *f, fe *r, const fe *a, const fe *b) {
    EACH_PART(i) {
        fp_add(f, PART(r, i), PART(a, i), PART(b, i));
    }
}

INLINE void fe_sub(const field *f, fe *r, const fe *a, const fe *b, unsigned k) {
    EACH_PART(i) {
        fp_sub(f, PART(r, i), PART(a, i), PART(b, i), k);
    }
}

INLINE void fe_negate(const field *f, fe *r, const fe *a, unsigned k) {
    EACH_PART(i) {
        fp_negate(f, PART(r, i), PART(a, i), k);
    }
}

INLINE void fe_half(const field *f, fe *r, const fe *a) {
    EACH_PART(i) {
        fp_half(f, PART(r, i), PART(a, i));
    }
}

INLINE void fe_select(fe *r, lane_mask choose_a, const fe *a, const fe *b) {
    EACH_PART(i) {
        fp_select(PART(r, i), choose_a, PART(a, i), PART(b, i));
    }
}

/* Carries are empty on one lane, but too large to inline on eight. */
#if LANES == 1
#define CARRY_LINKAGE INLINE
#else
#define CARRY_LINKAGE NOINLINE
#endif

CARRY_LINKAGE void fe_carry(const field *f, fe *a) {
    EACH_PART(i) {
        fp_carry(f, PART(a, i));
    }
}

CARRY_LINKAGE void fe_reduce(const field *f, fe *a) {
    EACH_PART(i) {
        fp_reduce(f, PART(a, i));
    }
}

INLINE void fe_factor(const field *f, fe *a) { fe_carry(f, a); }

INLINE void fe_canonical_from_tight(const field *f, fe *a) {
    EACH_PART(i) {
        fp_canonical_from_tight(f, PART(a, i));
    }
}

INLINE void fe_zero(fe *r) {
    EACH_PART(i) {
        fp_zero(PART(r, i));
    }
}

INLINE void fe_one(const field *f, fe *r) {
    fp_one(f, &r->real);
    fp_zero(&r->imaginary);
}

INLINE lane_mask fe_maybe_zero(const field *f, const fe *a, unsigned k) {
    return fp_maybe_zero(f, &a->real, k) & fp_maybe_zero(f, &a->imaginary, k);
}

INLINE lane_mask fe_is_zero(const field *f, const fe *a) {
    return fp_is_zero(f, &a->real) & fp_is_zero(f, &a->imaginary);
}

INLINE lane_mask fe_limbs_equal(const fe *a, const fe *b) {
    return fp_limbs_equal(&a->real, &b->real) & fp_limbs_equal(&a->imaginary, &b->imaginary);
}

INLINE lane_mask fe_limbs_are_zero(const fe *a) {
    return fp_limbs_are_zero(&a->real) & fp_limbs_are_zero(&a->imaginary);
}

INLINE void fe_unpack(fe *r, const vec words[FE_WORDS], double bound) {
    EACH_PART(i) {
        fp_unpack(PART(r, i), words + i * FP_WORDS, bound);
    }
}

INLINE void fe_pack(vec words[FE_WORDS], const fe *a) {
    EACH_PART(i) {
        fp_pack(words + i * FP_WORDS, PART(a, i));
    }
}

INLINE void fe_to_words(const field *f, vec words[FE_WORDS], const fe *a, element_form form) {
    EACH_PART(i) {
        fp_to_words(f, words + i * FP_WORDS, PART(a, i), form);
    }
}

INLINE void fe_load(const field *f, fe *r, const word *array, size_t stride, size_t first,
                    size_t count, element_form form) {
    EACH_PART(i) {
        fp_load(f, PART(r, i), array + i * FP_WORDS, stride, first, count, form);
    }
}

/* One product in Fp2 takes three products in Fp. With k = a1 (b0 - b1), its parts are k + (a0 - a1)
 * b0 and k + (a0 + a1) b1, so nothing is subtracted before the reduction. `factor` lists an
 * operand's three factors in that order, and `storage` holds those that are not parts of its
 * element. */
typedef struct {
    const fp *factor[3];
    fp storage[3];
} fp2_operand;

/* Makes `sum`, of two tight elements, a factor in a sum of `count` products. With floating-point
 * limbs, a single product accepts it as it is. */
INLINE void factor_sum(const field *f, fp *sum, size_t count) {
    if (!FLOAT_LIMBS || count > 1)
        fp_factor(f, sum);
}

#if LANES == 1
/* On one lane, factors may be below 2 p, which saves their reductions. R exceeds 9 p, and each part
 * of a product in Fp2 is then below 4 p^2, or below 3 p^2 if its right operand is reduced. */
INLINE void add_to_factor(const field *, fp *r, const fp *a, const fp *b, size_t) {
    unsigned long long carry = 0;
    EACH_LIMB(i) {
        r->limb[i] = __builtin_addcll(a->limb[i], b->limb[i], carry, &carry);
    }
}

INLINE void subtract_parts(const field *f, fp *r, const fe *a, size_t) {
    unsigned long long carry = 0, borrow = 0;
    word sum[FP_WORDS];
    EACH_LIMB(i) {
        sum[i] = __builtin_addcll(a->real.limb[i], f->modulus[i], carry, &carry);
    }
    EACH_LIMB(i) {
        r->limb[i] = __builtin_subcll(sum[i], a->imaginary.limb[i], borrow, &borrow);
    }
}
#else
/* Sets r = a + b, as a factor in a sum of `count` products. */
INLINE void add_to_factor(const field *f, fp *r, const fp *a, const fp *b, size_t count) {
    fp_add(f, r, a, b);
    factor_sum(f, r, count);
}

/* Sets r = a->real - a->imaginary, as a factor. Zero limbs stay zero limbs, here and through a
 * product, which keeps the point at infinity recognizable. Only 52-bit limbs add a bias. */
INLINE void subtract_parts(const field *f, fp *r, const fe *a, size_t count) {
    fp_sub(f, r, &a->real, &a->imaginary, 16);
    if (!FLOAT_LIMBS)
        fp_select(r, fp_limbs_are_zero(&a->imaginary), &a->real, r);
    factor_sum(f, r, count);
}
#endif

/* prepare_left and prepare_right take an element that is tight and within [15], and the `count`
 * that fe_dot will receive. */
INLINE void prepare_left(const field *f, fp2_operand *r, const fe *a, size_t count) {
    subtract_parts(f, r->storage, a, count);
    add_to_factor(f, r->storage + 1, &a->real, &a->imaginary, count);
    r->factor[0] = &a->imaginary, r->factor[1] = r->storage, r->factor[2] = r->storage + 1;
}

INLINE void prepare_right(const field *f, fp2_operand *r, const fe *b, size_t count) {
    if (LANES == 1 && count > 2)
        fp_sub(f, r->storage, &b->real, &b->imaginary, 16);
    else
        subtract_parts(f, r->storage, b, count);
    r->factor[0] = r->storage, r->factor[1] = &b->real, r->factor[2] = &b->imaginary;
}

/* Sets `r` to the sum of `count` products left[i] right[i], with two reductions in total. `count`
 * is at most 3. */
INLINE void fe_dot(const field *f, fe *r, const fp2_operand *const *left,
                   const fp2_operand *const *right, size_t count) {
    wide_sum shared;
    UNROLL for (size_t k = 0; k < 3; k++) {
        const fp *a[3], *b[3];
        UNROLL for (size_t i = 0; i < count; i++) {
            a[i] = left[i]->factor[k];
            b[i] = right[i]->factor[k];
        }
        if (k)
            wide_finish(f, PART(r, k - 1), &shared, a, b, count);
        else
            wide_dot(&shared, a, b, count);
    }
}

NOINLINE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    fp2_operand x, y;
    prepare_right(f, &y, b, 1);
    prepare_left(f, &x, a, 1);
    fe_dot(f, r, (const fp2_operand *[]){&x}, (const fp2_operand *[]){&y}, 1);
}

INLINE void fe_product(const field *f, fe *r, const fe *a, const fe *b) { fe_mul(f, r, a, b); }

/* Sets r = a b in Fp. Unlike fp_product, it accepts factors with any bound. */
INLINE void multiply_part(const field *f, fp *r, const fp *a, const fp *b) {
    fp_product(f, r, a, b);
    if (!FLOAT_LIMBS)
        fe_set_tight(r, 1.01);
}

/* Sets r = a^2, for `a` within [7]. */
NOINLINE void fe_square(const field *f, fe *r, const fe *a) {
    fp sum, difference, twice;
    add_to_factor(f, &sum, &a->real, &a->imaginary, 1);
    add_to_factor(f, &twice, &a->real, &a->real, 1);
    if (LANES == 1) {
        subtract_parts(f, &difference, a, 1);
    } else {
        fp_sub(f, &difference, &a->real, &a->imaginary, 8);
        factor_sum(f, &difference, 1);
    }
    multiply_part(f, &r->imaginary, &twice, &a->imaginary);
    multiply_part(f, &r->real, &sum, &difference);
}

INLINE void fe_scale(const field *f, fe *r, const fe *a, const fp *factor) {
    EACH_PART(i) {
        multiply_part(f, PART(r, i), PART(a, i), factor);
    }
}

/* Sets r = (1 + u) a, for `a` within [k]. `r` is loose and within [2 k], and must not alias `a`. */
INLINE void fe_mul_by_xi(const field *f, fe *restrict r, const fe *a, unsigned k) {
    fp_sub(f, &r->real, &a->real, &a->imaginary, k);
    fp_add(f, &r->imaginary, &a->real, &a->imaginary);
}

INLINE void fe_norm(const field *f, fp *r, const fe *a) {
    const fp *parts[] = {&a->real, &a->imaginary};
    wide_sum sum;
    wide_dot(&sum, parts, parts, 1);
    wide_finish(f, r, &sum, parts + 1, parts + 1, 1);
}

/* Replaces `a`, which is within [7], by its inverse: its conjugate times `inverse_norm`. */
NOINLINE void divide_conjugate(const field *f, fe *a, const fp *inverse_norm) {
    fp_negate(f, &a->imaginary, &a->imaginary, 8);
    fp_factor(f, &a->imaginary);
    fe_scale(f, a, a, inverse_norm);
}

NOINLINE void fe_invert_var(const field *f, fe *a) {
    fp norm;
    fe_norm(f, &norm, a);
    fp_invert_var(f, &norm);
    divide_conjugate(f, a, &norm);
}

NOINLINE void fe_invert_many_var(const field *f, fe *scratch, fe *values, size_t blocks) {
    fp *norms = (fp *)scratch;
    for (size_t b = 0; b < blocks; b++)
        fe_norm(f, norms + b, values + b);
    fp_invert_many_var(f, norms + blocks, norms, blocks);
    for (size_t b = 0; b < blocks; b++)
        divide_conjugate(f, values + b, norms + b);
}
