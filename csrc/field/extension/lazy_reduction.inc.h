/* Implements lazy reduction: products in the prime field are summed at double width, and the sum is
 * reduced once.
 *
 *   wide_dot(w, a, b, count)         sets w to the sum of up to three products a[i] b[i].
 *   wide_finish(r, w, a, b, count)   sets r = (w + another such sum) / R, tight and within [1.01].
 *
 * The operands are factors. On one lane, the sum of six products must be below p R. */

#if LANES == 1

typedef struct {
    word words[2 * FE_WORDS];
} wide_sum;

#if !HAVE_KERNELS
INLINE void kernel_wide_mul(word *w, const word *a, const word *b) { multiply_words(w, a, b); }

NOINLINE void kernel_wide_mul_add(word *w, const word *a, const word *b) {
    word product[2 * FE_WORDS];
    multiply_words(product, a, b);
    words_add(w, w, product, 2 * FE_WORDS);
}

NOINLINE void kernel_wide_reduce(word *r, const word *w, const field *f) {
    wide_sum copy = *(const wide_sum *)w;
    reduce_words(r, copy.words, f);
}
#else
#define kernel_wide_mul PASTE(FE_KERNEL, _wide_mul)
#define kernel_wide_mul_add PASTE(FE_KERNEL, _wide_mul_add)
#define kernel_wide_reduce PASTE(FE_KERNEL, _wide_reduce)
void kernel_wide_mul(word *w, const word *a, const word *b);
void kernel_wide_mul_add(word *w, const word *a, const word *b);
void kernel_wide_reduce(word *r, const word *w, const field *f);
#endif

INLINE void wide_dot(wide_sum *w, const fp *const *a, const fp *const *b, size_t count) {
    kernel_wide_mul(w->words, a[0]->limb, b[0]->limb);
    for (size_t i = 1; i < count; i++)
        kernel_wide_mul_add(w->words, a[i]->limb, b[i]->limb);
}

INLINE void wide_finish(const field *f, fp *r, const wide_sum *w, const fp *const *a,
                        const fp *const *b, size_t count) {
    /* This copies word by word, because a vector load would stall on the kernel's scalar stores. */
    wide_sum sum;
    UNROLL for (size_t i = 0; i < 2 * FE_WORDS; i++) { sum.words[i] = value_barrier(w->words[i]); }
    DEBUG_ASSERT(f->bits + 3 <= 64 * FE_WORDS);
    for (size_t i = 0; i < count; i++)
        kernel_wide_mul_add(sum.words, a[i]->limb, b[i]->limb);
    kernel_wide_reduce(r->limb, sum.words, f);
}

#elif FLOAT_LIMBS

typedef struct {
    vec limbs[WIDE_LIMBS];
    DEBUG_ONLY(fe_bounds bounds;)
} wide_sum;

/* A carried sum counts as one term. */
static_assert(MAX_WIDE_TERMS >= 4, "the kernels must accept three products and a carried sum");

INLINE void wide_dot(wide_sum *w, const fp *const *a, const fp *const *b, size_t count) {
    kernel_wide_mul(w->limbs, a[0]->limb, b[0]->limb);
    DEBUG_ONLY(w->bounds = add_product_bounds((fe_bounds){}, a[0], b[0]);)
    UNROLL for (size_t i = 1; i < count; i++) {
        kernel_wide_mul_add(w->limbs, w->limbs, a[i]->limb, b[i]->limb);
        DEBUG_ONLY(w->bounds = add_product_bounds(w->bounds, a[i], b[i]);)
    }
    if (2 * count > MAX_WIDE_TERMS) {
        carry_limbs(w->limbs, WIDE_LIMBS);
        DEBUG_ONLY(w->bounds.limb = 0;)
    }
}

INLINE void wide_finish(const field *f, fp *r, const wide_sum *w, const fp *const *a,
                        const fp *const *b, size_t count) {
    vec sum[WIDE_LIMBS];
    DEBUG_ONLY(fe_bounds bounds = w->bounds;)
    UNROLL for (size_t i = 0; i < count; i++) {
        kernel_wide_mul_add(sum, i ? sum : w->limbs, a[i]->limb, b[i]->limb);
        DEBUG_ONLY(bounds = add_product_bounds(bounds, a[i], b[i]);)
    }
    kernel_wide_reduce(r->limb, sum, f->floating.reduction_table);
    DEBUG_ONLY(set_product_bounds(r, bounds);)
}

#else

typedef struct {
    vec columns[COLUMNS];
} wide_sum;

NOINLINE void wide_dot(wide_sum *w, const fp *const *a, const fp *const *b, size_t count) {
    vec columns[COLUMNS];
    columns_of_dot(columns, a, b, count);
    UNROLL for (size_t i = 0; i < COLUMNS; i++) { w->columns[i] = columns[i]; }
}

NOINLINE void wide_finish(const field *f, fp *r, const wide_sum *w, const fp *const *a,
                          const fp *const *b, size_t count) {
    vec columns[COLUMNS];
    /* No bound exceeds FE_MAX_BOUND, so six products are far below p R / 100. */
    columns_of_dot(columns, a, b, count);
    UNROLL for (size_t i = 0; i < COLUMNS; i++) { columns[i] = vec_add(columns[i], w->columns[i]); }
    finish_product(f, r, columns);
    fe_set_tight(r, 1.01);
}

#endif
