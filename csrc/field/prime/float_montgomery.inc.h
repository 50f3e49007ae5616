/* Arithmetic for any odd modulus on floating-point limbs, in Montgomery form with R =
 * 2^FE_FLOAT_BITS. A product has a magnitude of at most p/2 + |a b| / R. */
#include "field/prime/float_limbs.inc.h"

/* With limbs of 44 bits, a product accepts the short sums that formulas multiply. With 48 bits, it
 * accepts only sums of two carried elements, so every carry also reduces the value. */
#define HAS_SPARE_BITS (FE_FLOAT_BITS <= 44 * FE_LIMBS)
#define MIN_R_OVER_P (HAS_SPARE_BITS ? 128 : 9.8)

enum {
    WIDE_LIMBS = 2 * FE_LIMBS,
    /* The number of low limbs of a product that kernel_wide_reduce multiplies by a table entry. */
    TABLE_ENTRIES = FE_LIMBS - 2,
    /* If set, the top word of an input does not fit in the limbs. */
    HAS_EXCESS_WORD = 64 * FE_WORDS > FE_FLOAT_BITS,
};

static void init_power_of_two(const field *f, word limbs[FE_LIMBS], unsigned exponent) {
    word value[FE_WORDS];
    field_power_of_two(f, value, exponent);
    split_centered(f, limbs, value);
}

/* reduce_by_table, in gen/float_products.py, describes these constants. */
static void init_reduction_table(field *f) {
    word entry[FE_WORDS] = {1}, limbs[FE_LIMBS];
    vec *table = (vec *)f->floating.reduction_table;
    for (size_t i = TABLE_ENTRIES; i--;) {
        for (unsigned bit = 0; bit < limb_width(0); bit++)
            halve_words(f, entry);
        split_centered(f, limbs, entry);
        for (size_t k = 0; k < FE_LIMBS; k++)
            table[i * FE_LIMBS + k] = vec_set(limbs[k]);
    }
    for (size_t k = 0; k < FE_LIMBS; k++)
        table[TABLE_ENTRIES * FE_LIMBS + k] = vec_set(f->limbs[k]);
    table[(TABLE_ENTRIES + 1) * FE_LIMBS] = float_set(f->floating.negated_inverse);
}

static void fe_init(field *f) {
    init_limb_constants(f);
    DEBUG_ASSERT(decode_limb(f->limbs[TOP]) * MIN_R_OVER_P <= limb_radix(TOP));
    init_power_of_two(f, f->one, FE_FLOAT_BITS);
    init_power_of_two(f, f->r_squared, 2 * FE_FLOAT_BITS);
    if (HAS_EXCESS_WORD)
        init_power_of_two(f, f->input_excess, 64 * (FE_WORDS - 1) + FE_FLOAT_BITS);
    if (HAS_WIDE_KERNELS)
        init_reduction_table(f);
}

INLINE void fe_reduce(const field *f, fe *a) {
    subtract_nearest_multiple(f, a);
    carry_limbs(a->limb, FE_LIMBS);
    fe_set_tight(a, 0.51);
}

INLINE void fe_carry(const field *f, fe *a) {
    if (!HAS_SPARE_BITS)
        fe_reduce(f, a);
}

INLINE void fe_factor(const field *f, fe *a) { fe_carry(f, a); }

INLINE void fe_unpack(fe *r, const vec words[FE_WORDS], double bound) {
    (void)bound;
    limbs_from_words(r, words, FE_WORDS);
    if (!HAS_SPARE_BITS)
        carry_limbs(r->limb, FE_LIMBS);
    DEBUG_ONLY(fe_set_bounds(r, HAS_SPARE_BITS ? 2 : CARRIED_UNITS, bound);)
}

#ifdef BATCHSIG_DEBUG
/* Returns the bounds of `sum` + a b before its reduction, and asserts that the kernels hold it. The
 * bound on a value keeps its top limb within half the bound of the other limbs. */
static fe_bounds add_product_bounds(fe_bounds sum, const fe *a, const fe *b) {
    fe_bounds x = a->bounds, y = b->bounds;
    DEBUG_ASSERT(x.value <= x.limb * MIN_R_OVER_P / 4 && y.value <= y.limb * MIN_R_OVER_P / 4);
    check_product(sum.limb + x.limb * y.limb);
    return (fe_bounds){sum.limb + x.limb * y.limb, sum.value + x.value * y.value};
}

static void set_product_bounds(fe *r, fe_bounds product) {
    fe_set_tight(r, 0.501 + product.value / MIN_R_OVER_P);
}
#endif

#if HAS_WIDE_KERNELS
#define PRODUCT_LINKAGE NOINLINE
#else
#define PRODUCT_LINKAGE INLINE
#endif

PRODUCT_LINKAGE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    DEBUG_ONLY(fe_bounds product = add_product_bounds((fe_bounds){}, a, b);)
#if HAS_WIDE_KERNELS
    vec wide[WIDE_LIMBS];
    kernel_wide_mul(wide, a->limb, b->limb);
    kernel_wide_reduce(r->limb, wide, f->floating.reduction_table);
#else
    (void)f;
    kernel_mul(r->limb, a->limb, b->limb);
#endif
    DEBUG_ONLY(set_product_bounds(r, product);)
}

PRODUCT_LINKAGE void fe_square(const field *f, fe *r, const fe *a) {
    DEBUG_ONLY(fe_bounds product = add_product_bounds((fe_bounds){}, a, a);)
#if HAS_WIDE_KERNELS
    vec wide[WIDE_LIMBS];
    kernel_wide_square(wide, a->limb);
    kernel_wide_reduce(r->limb, wide, f->floating.reduction_table);
#else
    (void)f;
    kernel_square(r->limb, a->limb);
#endif
    DEBUG_ONLY(set_product_bounds(r, product);)
}

/* Unpacks any `words` into `r`. With spare bits, `r` may be far above p, and a bound of [k] stands
 * for k R / MIN_R_OVER_P, which is all that a product requires of it. */
INLINE void fe_unpack_any(const field *f, fe *r, const vec words[FE_WORDS]) {
    limbs_from_words(r, words, FE_WORDS - HAS_EXCESS_WORD);
    DEBUG_ONLY(fe_set_bounds(r, 2, HAS_SPARE_BITS ? 1 : 10);)
    fe_carry(f, r);
    if (HAS_EXCESS_WORD) {
        fe excess, weight;
        limbs_from_words(&excess, words + FE_WORDS - 1, 1);
        EACH_LIMB(i) {
            weight.limb[i] = vec_set(f->input_excess[i]);
        }
        DEBUG_ONLY(fe_set_bounds(&excess, 2, 1); fe_set_tight(&weight, 1);)
        fe_mul(f, &excess, &excess, &weight);
        fe_add(f, r, r, &excess);
    }
}
