/* Defines FIELD_OPS, the unit's field_ops. Every entry takes and returns tight blocks within [2].
 * store and is_zero also accept the loose coordinates of a point. */

static_assert(sizeof(fe) <= MAX_BLOCK_SIZE &&
                  sizeof(fe) / FE_DEGREE <= (MAX_LIMBS + 1) * CACHE_LINE,
              "raise MAX_WORDS");

static void op_load(const field *f, void *blocks, const word *values, size_t stride, size_t count,
                    element_form form) {
    for (size_t first = 0; first < count; first += LANES)
        fe_load(f, (fe *)blocks + first / LANES, values, stride, first, count, form);
}

static void op_store(const field *f, word *values, size_t stride, const void *blocks, size_t count,
                     element_form form) {
    for (size_t first = 0; first < count; first += LANES) {
        word dummy[FE_WORDS];
        void *pointers[LANES];
        vec words[FE_WORDS];
        fe_to_words(f, words, (const fe *)blocks + first / LANES, form);
        get_lane_pointers(pointers, values, stride * sizeof(word), first, count, dummy);
        vec_store_transposed(pointers, words, FE_WORDS);
    }
}

static void op_field_add(const field *f, void *r, const void *a, const void *b, size_t blocks) {
    for (size_t i = 0; i < blocks; i++) {
        fe_add(f, (fe *)r + i, (const fe *)a + i, (const fe *)b + i);
        fe_reduce(f, (fe *)r + i);
    }
}

static void op_sub(const field *f, void *r, const void *a, const void *b, size_t blocks) {
    for (size_t i = 0; i < blocks; i++) {
        fe_sub(f, (fe *)r + i, (const fe *)a + i, (const fe *)b + i, 3);
        fe_reduce(f, (fe *)r + i);
    }
}

static void op_mul(const field *f, void *r, const void *a, const void *b, size_t blocks) {
    for (size_t i = 0; i < blocks; i++)
        fe_product(f, (fe *)r + i, (const fe *)a + i, (const fe *)b + i);
}

static void op_square(const field *f, void *r, const void *a, size_t blocks) {
    for (size_t i = 0; i < blocks; i++) {
        fe_square(f, (fe *)r + i, (const fe *)a + i);
        if (!FE_TIGHT_PRODUCTS)
            fe_carry(f, (fe *)r + i);
    }
}

#ifdef FE_QUADRATIC
static void op_conjugate(const field *f, void *values, size_t blocks) {
    for (fe *a = values; a < (fe *)values + blocks; a++) {
        fp_negate(f, &a->imaginary, &a->imaginary, 3);
        /* The full reduction removes the bias of integer limbs, so those of zero stay all zero. */
        if (!FLOAT_LIMBS)
            fp_canonical(f, &a->imaginary);
    }
}
#define OPTIONAL_FIELD_OPS .conjugate = op_conjugate
#else
static void op_pow(const field *f, void *r, const void *a, size_t blocks, const word *exponent) {
    for (size_t i = 0; i < blocks; i += POW_BLOCKS)
        fe_pow(f, (fe *)r + i, (const fe *)a + i, min_size(blocks - i, POW_BLOCKS), exponent);
}
#define OPTIONAL_FIELD_OPS .pow = op_pow
#endif

static void op_invert_var(const field *f, memory_arena *arena, void *blocks, size_t count) {
    fe one, *values = blocks;
    fe_one(f, &one);
    for (size_t i = 0; i < count; i++)
        fe_select(values + i, fe_is_zero(f, values + i), &one, values + i);
    arena_mark mark = arena->top;
    fe_invert_many_var(f, ARENA_ALLOC(arena, fe, count), values, count);
    arena_release(arena, mark);
}

static lane_mask op_is_zero(const field *f, const void *block) { return fe_is_zero(f, block); }

static void op_swap(void *a, void *b, lane_mask lanes) {
    fe old = *(fe *)a;
    fe_select(a, lanes, b, a);
    fe_select(b, lanes, &old, b);
}

#define FIELD_OPS                                                                                  \
    {                                                                                              \
        .lanes = LANES,                                                                            \
        .degree = FE_DEGREE,                                                                       \
        .binary = FE_BINARY,                                                                       \
        .block_size = sizeof(fe),                                                                  \
        .init = fe_init,                                                                           \
        .load = op_load,                                                                           \
        .store = op_store,                                                                         \
        .add = op_field_add,                                                                       \
        .sub = op_sub,                                                                             \
        .mul = op_mul,                                                                             \
        .square = op_square,                                                                       \
        OPTIONAL_FIELD_OPS,                                                                        \
        .invert_var = op_invert_var,                                                               \
        .is_zero = op_is_zero,                                                                     \
        .swap = op_swap,                                                                           \
    }
