/* The entry points for scalars mod the order of the groups of BLS12-381. */
#include "base/rounding.h"
#include "field/scalars.h"
#include "multiply/sparse.h"
#include "pairing/context.h"

enum { WORDS = 4, SIZE = 32, REDUCED_SIZE = 48, TILE_SIZE = 64 };

/* Fills `wide` with the double-width inputs [first, first + count), for a later reduction. `count`
 * is at most TILE_SIZE. */
static void build_wide_scalars(const batchsig_pairing *context, enum batchsig_arithmetic operation,
                               word wide[][2 * WORDS], const void *a, const void *b, size_t first,
                               size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (operation == BATCHSIG_ARITHMETIC_REDUCE) {
            words_from_big_endian(wide[i], 2 * WORDS, array_at(a, REDUCED_SIZE, first + i),
                                  REDUCED_SIZE);
            continue;
        }
        unsigned bits = *(const uint32_t *)b, half = (bits + 1) / 2;
        size_t words = divide_up(bits, 64);
        word low[2 * WORDS] = {0}, high[WORDS] = {0};
        words_extract(low, (const word *)a + (first + i) * words, words, 0, half);
        words_extract(high, (const word *)a + (first + i) * words, words, half, half);
        words_mul(wide[i], high, WORDS, context->groups[BATCHSIG_GROUP_G1].g.params->glv.lambda,
                  WORDS);
        words_add(wide[i], wide[i], low, 2 * WORDS);
    }
}

/* Positions are below `length`, which is less than the bit length of the order. */
NOINLINE void evaluate_sparse(const field *order, word *r, const batchsig_digit *digits,
                              size_t count, size_t weight, unsigned length) {
    word powers[2 * (64 * WORDS) * WORDS];
    DEBUG_ASSERT(length < 64 * WORDS);
    evaluate_sparse_scalars(order, r, powers,
                            &(sparse_terms){nullptr, digits, count, weight, length, 0}, 0, nullptr);
}

NOINLINE void compute_scalars(const batchsig_pairing *context, enum batchsig_arithmetic operation,
                              word *r, const word *a, const word *b, size_t count) {
    const field *order = &context->order;
    const uint32_t *starts = (const uint32_t *)b;
    word wide[TILE_SIZE][2 * WORDS];
    switch (operation) {
    case BATCHSIG_ARITHMETIC_ADD:
    case BATCHSIG_ARITHMETIC_SUBTRACT:
        for (size_t offset = 0; offset < count * WORDS; offset += WORDS)
            if (operation == BATCHSIG_ARITHMETIC_ADD)
                words_add_mod(r + offset, a + offset, b + offset, order->modulus, WORDS);
            else
                words_sub_mod(r + offset, a + offset, b + offset, order->modulus, WORDS);
        break;
    case BATCHSIG_ARITHMETIC_MULTIPLY:
        scalars_mul(order, r, a, b, count);
        break;
    case BATCHSIG_ARITHMETIC_INVERT:
        for (size_t offset = 0; offset < count * WORDS; offset += WORDS)
            field_invert_words(order, r + offset, a + offset);
        break;
    case BATCHSIG_ARITHMETIC_SPARSE_WEIGHTS:
        evaluate_sparse(order, r, (const batchsig_digit *)a, count, starts[0], starts[1]);
        break;
    case BATCHSIG_ARITHMETIC_SUM_SEGMENTS:
        memset(r, 0, count * SIZE);
        for (size_t i = 0; i < count; i++, r += WORDS)
            for (size_t term = starts[i]; term < starts[i + 1]; term++)
                words_add_mod(r, r, a + term * WORDS, order->modulus, WORDS);
        break;
    default:
        for (size_t first = 0; first < count; first += TILE_SIZE) {
            build_wide_scalars(context, operation, wide, a, b, first,
                               min_size(TILE_SIZE, count - first));
            scalars_reduce_wide(order, r + first * WORDS, wide[0],
                                min_size(TILE_SIZE, count - first));
        }
    }
}

void batchsig_compute_scalars(const batchsig_pairing *context, enum batchsig_arithmetic operation,
                              uint64_t *r, const void *a, const void *b, size_t count) {
    ROUND_TO_NEAREST;
    compute_scalars(context, operation, r, a, b, count);
    wipe_stack();
}

NOINLINE void hash_to_scalar(const batchsig_pairing *context, word *scalar,
                             const hash_input *input) {
    ROUND_TO_NEAREST;
    alignas(word) uint8_t digest[MAX_DIGEST_SIZE];
    hash_many(&context->hashes, hash_functions + BATCHSIG_HASH_SHA384, digest, input, 1);
    compute_scalars(context, BATCHSIG_ARITHMETIC_REDUCE, scalar, (const word *)digest, nullptr, 1);
}

void batchsig_derive_secret(const batchsig_pairing *context, uint64_t *scalar,
                            const uint8_t *prefix, size_t prefix_size, const uint8_t *seed,
                            size_t seed_size) {
    hash_to_scalar(context, scalar, &(hash_input){{{prefix, prefix_size}, {seed, seed_size}}});
    wipe_stack();
}

bool batchsig_read_secret(const batchsig_pairing *context, uint64_t *scalar, const uint8_t *bytes,
                          bool is_random) {
    words_from_big_endian(scalar, WORDS, bytes, SIZE);
    scalar[WORDS - 1] &= ~((word)is_random << 63);
    return words_less(scalar, context->order.modulus, WORDS) & ~words_are_zero(scalar, WORDS) & 1;
}

void batchsig_write_secret(uint8_t *bytes, const uint64_t *scalar) {
    words_to_big_endian(bytes, SIZE, scalar);
}

void batchsig_wipe_secrets(uint64_t *scalars, size_t count) { wipe(scalars, count * SIZE); }
