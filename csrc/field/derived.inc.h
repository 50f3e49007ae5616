/* The operations that every field derives from its limb arithmetic: conversions, comparisons,
 * powers and inverses. */

INLINE void fe_constant(fe *r, const word limbs[FE_LIMBS]) {
    EACH_LIMB(i) {
        r->limb[i] = vec_set(limbs[i]);
    }
    fe_set_tight(r, 1);
}

INLINE void fe_zero(fe *r) {
    EACH_LIMB(i) {
        r->limb[i] = vec_set(0);
    }
    fe_set_tight(r, 0);
}

INLINE void fe_one(const field *f, fe *r) { fe_constant(r, f->one); }

/* Sets r = -a, for `a` within [k]. */
INLINE void fe_negate(const field *f, fe *r, const fe *a, unsigned k) {
    fe zero;
    fe_zero(&zero);
    fe_sub(f, r, &zero, a, k);
}

/* fe_mul_tight gives a tight product. fe_mul_to_factor and fe_square_to_factor give a factor (see
 * fe.h). They compute in a local variable, which stays in vector registers. */
#if FE_TIGHT_PRODUCTS
#define fe_mul_tight fe_mul
#define fe_mul_to_factor fe_mul
#define fe_square_to_factor fe_square

INLINE void fe_product(const field *f, fe *r, const fe *a, const fe *b) { fe_mul(f, r, a, b); }
#else
INLINE void fe_mul_tight(const field *f, fe *r, const fe *a, const fe *b) {
    fe product;
    fe_mul(f, &product, a, b);
    fe_carry(f, &product);
    *r = product;
}

INLINE void fe_mul_to_factor(const field *f, fe *r, const fe *a, const fe *b) {
    fe product;
    fe_mul(f, &product, a, b);
    fe_factor(f, &product);
    *r = product;
}

INLINE void fe_square_to_factor(const field *f, fe *r, const fe *a) {
    fe square;
    fe_square(f, &square, a);
    fe_factor(f, &square);
    *r = square;
}

/* This is fe_mul_tight as a call, for code where inlining is not worth its size. */
NOINLINE void fe_product(const field *f, fe *r, const fe *a, const fe *b) {
    fe_mul_tight(f, r, a, b);
}
#endif

INLINE lane_mask fe_limbs_equal(const fe *a, const fe *b) {
    lane_mask equal = ALL_LANES;
    EACH_LIMB(i) {
        equal &= limb_equal(a->limb[i], b->limb[i]);
    }
    return equal;
}

INLINE lane_mask fe_limbs_are_zero(const fe *a) {
    vec all_bits = a->limb[0];
    EACH_LIMB(i) {
        all_bits = vec_or(all_bits, a->limb[i]);
    }
    return limb_equal(all_bits, vec_set(0));
}

NOINLINE lane_mask fe_is_zero(const field *f, const fe *a) {
    fe value = *a, zero;
    fe_canonical(f, &value);
    fe_zero(&zero);
    return fe_limbs_equal(&value, &zero);
}

/* Returns the lanes in which a = b. `b` must be within [4]. */
INLINE lane_mask fe_equal(const field *f, const fe *a, const fe *b) {
    fe difference;
    fe_sub(f, &difference, a, b, 5);
    return fe_is_zero(f, &difference);
}

/* Converts canonical `words` to `r`. A result in CANONICAL_FORM may only be used as one operand of
 * a product. */
INLINE void fe_from_words(const field *f, fe *r, const vec words[FE_WORDS], element_form form) {
    fe_unpack_any(f, r, words);
    if (FE_MONTGOMERY && form == MONTGOMERY_FORM) {
        fe r_squared;
        fe_constant(&r_squared, f->r_squared);
        fe_product(f, r, r, &r_squared);
    }
}

NOINLINE void fe_to_words(const field *f, vec words[FE_WORDS], const fe *a, element_form form) {
    fe value = *a;
    if (FE_MONTGOMERY && form == MONTGOMERY_FORM) {
        fe one;
        fe_constant(&one, (const word[FE_LIMBS]){LIMB_ONE});
        fe_carry(f, &value);
        fe_mul(f, &value, &value, &one);
    }
    fe_canonical(f, &value);
    fe_pack(words, &value);
}

/* Loads the block that starts at element `first` of the `count` elements in `array`. */
NOINLINE void fe_load(const field *f, fe *r, const word *array, size_t stride, size_t first,
                      size_t count, element_form form) {
    static const word zero[FE_WORDS];
    void *pointers[LANES];
    vec words[FE_WORDS];
    get_lane_pointers(pointers, array, stride * sizeof(word), first, count, zero);
    vec_load_transposed(words, (const void *const *)pointers, FE_WORDS);
    fe_from_words(f, r, words, form);
}

INLINE void fe_broadcast(const field *f, fe *r, const word *value) {
    fe_load(f, r, value, 0, 0, LANES, MONTGOMERY_FORM);
}

INLINE lane_mask fe_is_odd(const field *f, const fe *a) {
    vec words[FE_WORDS];
    fe_to_words(f, words, a, MONTGOMERY_FORM);
    return vec_test(words[0], vec_set(1));
}

/* The number of blocks that fe_pow interleaves. A single block would be bound by latency. */
enum { POW_BLOCKS = 4 };

/* Squares `values` `times` times. The results are factors. */
NOINLINE void square_repeatedly(const field *f, fe *values, size_t blocks, unsigned times) {
    while (times--)
        for (size_t b = 0; b < blocks; b++)
            fe_square_to_factor(f, values + b, values + b);
}

/* Returns the length of the run of `bit` in `exponent` that ends just below position `end`. */
INLINE unsigned measure_bit_run(const word *exponent, unsigned end, word bit) {
    for (unsigned offset = end, width; offset; offset -= width) {
        width = (offset - 1) % 64 + 1;
        word others = (exponent[(offset - 1) / 64] ^ (0 - bit)) << (64 - width);
        if (others)
            return end - offset + (unsigned)__builtin_clzll(others);
    }
    return end;
}

/* Sets r = a^exponent by sliding windows over a table of odd powers. It suits exponents without
 * long runs of ones. */
NOINLINE void pow_by_windows(const field *f, fe *r, const fe *a, size_t blocks,
                             const word *exponent) {
    enum { WIDTH = 5 };
    fe odd[1 << (WIDTH - 1)][POW_BLOCKS], power[POW_BLOCKS];
    for (size_t b = 0; b < blocks; b++) {
        odd[0][b] = a[b];
        fe_product(f, power + b, a + b, a + b);
    }
    for (size_t i = 1; i < 1 << (WIDTH - 1); i++)
        for (size_t b = 0; b < blocks; b++)
            fe_product(f, odd[i] + b, odd[i - 1] + b, power + b);
    unsigned bits = words_bit_length_var(exponent, FE_WORDS);
    for (unsigned remaining_bits = bits; remaining_bits;) {
        unsigned zeros = measure_bit_run(exponent, remaining_bits, 0),
                 top_bit = remaining_bits - zeros;
        unsigned width = (unsigned)min_size(WIDTH, top_bit);
        word digit = words_bits(exponent, FE_WORDS, top_bit - width, width);
        for (; digit && digit % 2 == 0; width--)
            digit /= 2;
        if (remaining_bits == bits)
            memcpy(power, odd[digit / 2], blocks * sizeof(fe));
        else
            square_repeatedly(f, power, blocks, zeros + width - !digit);
        for (size_t b = 0; b < blocks && remaining_bits < bits; b++)
            fe_product(f, power + b, power + b, digit ? odd[digit / 2] + b : power + b);
        remaining_bits = top_bit - width;
    }
    memcpy(r, power, blocks * sizeof(fe));
}

/* Sets r = a^exponent, tight, for up to POW_BLOCKS tight blocks. The exponents of special primes
 * consist of a few long runs of ones, so the table holds a^(2^(2^i) - 1). Building it also computes
 * the start of the leading run. */
NOINLINE void fe_pow(const field *f, fe *r, const fe *a, size_t blocks, const word *exponent) {
    enum { LEVELS = 10 };
    fe runs[LEVELS][POW_BLOCKS], power[POW_BLOCKS];
    unsigned remaining_bits = words_bit_length_var(exponent, FE_WORDS), top = 0;
    if (measure_bit_run(exponent, remaining_bits, 1) < 16) {
        pow_by_windows(f, r, a, blocks, exponent);
        return;
    }
    memcpy(runs[0], a, blocks * sizeof(fe));
    memcpy(power, a, blocks * sizeof(fe));
    for (unsigned leading = measure_bit_run(exponent, remaining_bits, 1); 2u << top <= leading;
         top++) {
        square_repeatedly(f, power, blocks, 1u << top);
        for (size_t b = 0; b < blocks; b++)
            fe_product(f, power + b, power + b, runs[top] + b);
        memcpy(runs[top + 1], power, blocks * sizeof(fe));
    }
    remaining_bits -= 1u << top;
    while (remaining_bits) {
        unsigned zeros = measure_bit_run(exponent, remaining_bits, 0), level = top;
        remaining_bits -= zeros;
        if (!remaining_bits) {
            square_repeatedly(f, power, blocks, zeros - 1);
            for (size_t b = 0; b < blocks; b++)
                fe_product(f, power + b, power + b, power + b);
            break;
        }
        for (unsigned run = measure_bit_run(exponent, remaining_bits, 1); 1u << level > run;)
            level--;
        square_repeatedly(f, power, blocks, zeros + (1u << level));
        for (size_t b = 0; b < blocks; b++)
            fe_product(f, power + b, power + b, runs[level] + b);
        remaining_bits -= 1u << level;
    }
    memcpy(r, power, blocks * sizeof(fe));
}

/* Inverts the tight block `a`, which has no zero lane. A butterfly network gives each lane the
 * product of all lanes and the product of the other lanes, so one inversion on words serves the
 * whole block. In a binary field, the exponentiation amounts to the Itoh-Tsujii algorithm. */
NOINLINE void fe_invert_var(const field *f, fe *a) {
    if (FE_BINARY) {
        fe_pow(f, a, a, 1, f->inverse_exponent);
        return;
    }
    fe all = *a, others, partner;
    fe_one(f, &others);
    for (unsigned distance = 1; distance < LANES; distance *= 2) {
        partner = all;
        EACH_LIMB(i) {
            partner.limb[i] = vec_exchange(all.limb[i], distance);
        }
        fe_product(f, &others, &others, &partner);
        fe_product(f, &all, &all, &partner);
    }
    vec words[FE_WORDS];
    word lanes[LANES], value[FE_WORDS];
    fe_to_words(f, words, &all, MONTGOMERY_FORM);
    for (size_t i = 0; i < FE_WORDS; i++) {
        vec_store(lanes, words[i]);
        value[i] = lanes[0];
    }
    DEBUG_ASSERT(!words_are_zero(value, FE_WORDS));
    field_invert_words_var(f, value, value);
    fe_broadcast(f, &all, value);
    fe_product(f, a, &all, &others);
}

/* Inverts the tight blocks `values`, which have no zero lane, by Montgomery's trick. Even and odd
 * blocks form two chains, so that consecutive products are independent. `prefix` is scratch for
 * `blocks` blocks. */
NOINLINE void fe_invert_many_var(const field *f, fe *prefix, fe *values, size_t blocks) {
    if (blocks < 2) {
        if (blocks)
            fe_invert_var(f, values);
        return;
    }
    fe both, inverse[2];
    prefix[0] = values[0];
    prefix[1] = values[1];
    for (size_t b = 2; b < blocks; b++)
        fe_product(f, prefix + b, prefix + b - 2, values + b);
    fe_product(f, &both, prefix + blocks - 1, prefix + blocks - 2);
    fe_invert_var(f, &both);
    fe_product(f, inverse + (blocks - 1) % 2, &both, prefix + blocks - 2);
    fe_product(f, inverse + blocks % 2, &both, prefix + blocks - 1);
    for (size_t b = blocks; b-- > 2;) {
        fe value = values[b];
        fe_product(f, values + b, inverse + b % 2, prefix + b - 2);
        fe_product(f, inverse + b % 2, inverse + b % 2, &value);
    }
    values[0] = inverse[0];
    values[1] = inverse[1];
}
