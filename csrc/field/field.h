/* The interface through which the code above the units uses a finite field on one back end.
 *
 * A block holds one element per lane, in the unit's internal format. Outside a block, an element is
 * an array of canonical 64-bit words. In an extension field, the words of the real part precede
 * those of the imaginary part. The `modulus` of a binary field is its size 2^m, so that in every
 * field the canonical elements are the numbers below the modulus. */
#ifndef BATCHSIG_FIELD_H
#define BATCHSIG_FIELD_H

#include "base/arena.h"
#include "base/words.h"

enum {
    MAX_LIMBS = MAX_WORDS * 64 / 44, /* The narrowest limbs have 44 bits. */
    MAX_BIAS = 16,
    /* It holds both parts of an Fp2 block, with the bounds of a debug build. */
    MAX_BLOCK_SIZE = 2 * (8 + 1) * CACHE_LINE,
};

typedef struct field field;

/* Sets r = a b / 2^(64 words) mod the bignum p of `f`. The result is below 2 p, and the function
 * returns its bit above the words of `r`. */
typedef word bignum_multiplier(const field *f, word *r, const word *a, const word *b);

/* This implementation requires AVX-512 IFMA. */
bignum_multiplier bignum_mul_ifma;

/* A modulus of at least 1024 bits. `value` is in words, and the constants are in the unit's
 * limbs. */
typedef struct {
    /* If set, a one-lane unit uses this instead of its own multiplier. */
    bignum_multiplier *product;
    word value[MAX_BIGNUM_WORDS];
    word limbs[MAX_BIGNUM_WORDS * 5 / 4], one[MAX_BIGNUM_WORDS * 5 / 4],
        r_squared[MAX_BIGNUM_WORDS * 5 / 4];
} bignum_modulus;

/* A Montgomery unit stores x as x R in MONTGOMERY_FORM, and as x in CANONICAL_FORM. The product of
 * one element in each form is in CANONICAL_FORM, so multiplying canonical inputs takes one
 * conversion instead of three. */
typedef enum { MONTGOMERY_FORM, CANONICAL_FORM } element_form;

/* Sets r = a op b, for `blocks` blocks. */
typedef void field_binary_op(const field *f, void *r, const void *a, const void *b, size_t blocks);

/* The field operations of one unit. Results may alias operands. On one lane, all entries except
 * those that end in _var run in constant time. */
typedef struct {
    unsigned lanes, degree; /* The degree is 2 in a quadratic extension, and otherwise 1. */
    bool binary;
    size_t block_size;
    void (*init)(field *f);
    /* load and store convert between `blocks` and `count` canonical `values` with a stride of
     * `stride` words. Loaded values may exceed the modulus, and idle lanes are set to 0. */
    void (*load)(const field *f, void *blocks, const word *values, size_t stride, size_t count,
                 element_form form);
    void (*store)(const field *f, word *values, size_t stride, const void *blocks, size_t count,
                  element_form form);
    field_binary_op *add, *sub, *mul;
    void (*square)(const field *f, void *r, const void *a, size_t blocks);
    /* Sets r = a^exponent. The exponent is public and not 0. Extension fields do not have this. */
    void (*pow)(const field *f, void *r, const void *a, size_t blocks, const word *exponent);
    /* Inverts `values` in place, with one inversion for all blocks. A zero is treated as 1. */
    void (*invert_var)(const field *f, memory_arena *arena, void *values, size_t blocks);
    /* Returns the lanes of `block` that are zero. */
    lane_mask (*is_zero)(const field *f, const void *block);
    /* Swaps the given `lanes` between the blocks `a` and `b`. */
    void (*swap)(void *a, void *b, lane_mask lanes);
    /* Conjugates `values` in place. Only extension fields have this. */
    void (*conjugate)(const field *f, void *values, size_t blocks);
} field_ops;

struct field {
    /* The assembly kernels read these two members by their offsets. */
    word negated_inverse; /* This is -1/p mod 2^64. */
    word modulus[MAX_WORDS];

    const field_ops *ops;
    /* If set, it holds the modulus, and the only operations are load and store. */
    bignum_modulus *bignum;
    unsigned words, bits;       /* The size of an element, or of its real part in an extension. */
    word word_shift[MAX_WORDS]; /* This is 2^(64 words) mod p. */
    word one[MAX_LIMBS], r_squared[MAX_LIMBS];
    word inverse_exponent[MAX_WORDS]; /* In a binary field, this is 2^m - 2. */

    /* The limbs of p, and of the weight of those bits of an input that do not fit in the limbs. */
    word limbs[MAX_LIMBS], input_excess[MAX_LIMBS];
    union {
        /* These constants are for field/prime/montgomery52.inc.h. */
        struct {
            word limbs_plus_one[MAX_LIMBS], complement[MAX_LIMBS], bias[MAX_BIAS + 1][MAX_LIMBS];
            word top_reciprocal;
            unsigned top_shift;
        };
        /* These are for field/prime/float_*.inc.h, whose limbs are stored as the bits of doubles.
         */
        struct {
            /* Each constant of the table is repeated in four lanes. */
            ALIGNED word reduction_table[MAX_LIMBS * (MAX_LIMBS - 1) + 1][4];
            word half[MAX_LIMBS]; /* This is 1/2 mod p. */
            double negated_inverse, top_reciprocal;
        } floating;
    };
};

/* Initializes `f` for `modulus` on the unit `ops`. */
void field_init(field *f, const field_ops *ops, const word modulus[MAX_WORDS]);

/* Initializes `f` for a bignum `modulus` of `words` words, with its constants in `arena`. */
void field_init_bignum(field *f, memory_arena *arena, const field_ops *ops, const word *modulus,
                       size_t words);

/* Sets r = 2^exponent mod p, as canonical words. */
void field_power_of_two(const field *f, word *r, unsigned exponent);

/* Sets r = 1/a mod p in constant time, for canonical words with 0 < a < p. */
void field_invert_words(const field *f, word *r, const word *a);

/* Inverts like field_invert_words, faster and in variable time. */
void field_invert_words_var(const field *f, word *r, const word *a);

/* Returns the word count of a canonical element of `f`, including both parts in an extension. */
INLINE size_t element_words(const field *f) { return f->words * f->ops->degree; }

/* Returns the number of blocks that hold `count` elements. */
INLINE size_t field_blocks(const field *f, size_t count) { return divide_up(count, f->ops->lanes); }

/* Allocates `blocks` uninitialized field blocks. */
INLINE void *field_alloc(const field *f, memory_arena *arena, size_t blocks) {
    return arena_alloc(arena, blocks, f->ops->block_size);
}

/* Returns block `index` of `blocks`. */
INLINE void *field_block(const field *f, const void *blocks, size_t index) {
    return array_at(blocks, f->ops->block_size, index);
}

/* Adds `block` to each of the `blocks` blocks of `array`. */
INLINE void field_add_to_each(const field *f, void *array, const void *block, size_t blocks) {
    for (size_t b = 0; b < blocks; b++)
        f->ops->add(f, field_block(f, array, b), field_block(f, array, b), block, 1);
}

/* Sets every lane of the `blocks` blocks of `array` to the canonical `value`. */
INLINE void field_fill(const field *f, void *array, const word *value, size_t blocks) {
    f->ops->load(f, array, value, 0, blocks * f->ops->lanes, MONTGOMERY_FORM);
}

/* Sets every lane of `block` to the canonical `value`. */
INLINE void field_broadcast(const field *f, void *block, const word *value) {
    field_fill(f, block, value, 1);
}

#endif
