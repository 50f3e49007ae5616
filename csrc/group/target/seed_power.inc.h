/* Raises cyclotomic elements of Fp12 to the seed of BLS12-381, with compressed squarings (Karabina,
 * ePrint 2010/542). Coefficients 1, 2, 4 and 5 of a square depend only on each other, so
 * coefficients 0 and 3 are recovered only at the set bits of the seed. */

/* The lowest set bits of the seed are far enough apart to pay for that recovery. */
enum { COMPRESSED_POWERS = 3 };

/* Recovers c[3] = (xi c[5]^2 + 3 c[2]^2 - 2 c[4]) / 4 c[1] from the `inverse` of the denominator,
 * and then c[0] = xi (2 c[3]^2 + c[1] c[5] - 3 c[2] c[4]) + 1. */
NOINLINE void decompress(const field *f, fe c[6], const fe *inverse) {
    fe sum, term;
    fe_square(f, &term, c + 5);
    fe_mul_by_xi(f, &sum, &term, 2);
    fe_square(f, &term, c + 2);
    fe_triple(f, &term, &term);
    fe_add(f, &sum, &sum, &term);
    fe_add(f, &term, c + 4, c + 4);
    fe_sub(f, &sum, &sum, &term, 5);
    fe_reduce(f, &sum);
    fe_mul(f, c + 3, &sum, inverse);
    fe_square(f, &sum, c + 3);
    fe_add(f, &sum, &sum, &sum);
    fe_mul(f, &term, c + 1, c + 5);
    fe_add(f, &sum, &sum, &term);
    fe_mul(f, &term, c + 2, c + 4);
    fe_triple(f, &term, &term);
    fe_sub(f, &sum, &sum, &term, 4);
    fe_reduce(f, &sum);
    fe_mul_by_xi(f, c, &sum, 2);
    fe_one(f, &term);
    fe_add(f, c, c, &term);
    fe_reduce(f, c);
}

/* Decompresses `count` blocks `powers`. Returns false if an element other than 1 has the
 * denominator 0. */
static bool decompress_many(const field *f, memory_arena *arena, fp12 *powers, size_t count) {
    fe *inverses = ARENA_ALLOC(arena, fe, 2 * count), one;
    fe_one(f, &one);
    for (size_t i = 0; i < count; i++) {
        const fe *c = powers[i].coefficient;
        /* If c[1] and c[4] are 0, the element is 1, which any denominator recovers. */
        lane_mask is_zero = fe_is_zero(f, c + 1);
        if (is_zero && is_zero & ~fe_is_zero(f, c + 4))
            return false;
        fe_add(f, inverses + i, c + 1, c + 1);
        fe_add(f, inverses + i, inverses + i, inverses + i);
        fe_reduce(f, inverses + i);
        fe_select(inverses + i, is_zero, &one, inverses + i);
    }
    fe_invert_many_var(f, inverses + count, inverses, count);
    for (size_t i = 0; i < count; i++)
        decompress(f, powers[i].coefficient, inverses + i);
    return true;
}

static bool raise_each_lane(const field *f, memory_arena *arena, fp12 *values, size_t blocks) {
    fp12 *powers = ARENA_ALLOC(arena, fp12, COMPRESSED_POWERS * blocks);
    word remaining_bits = 0;
    for (size_t b = 0, i = 0; b < blocks; b++) {
        fp12 power = values[b];
        for (remaining_bits = BLS12_MINUS_SEED; i < COMPRESSED_POWERS * (b + 1); i++) {
            do
                compressed_square(f, &power);
            while (!((remaining_bits >>= 1) & 1));
            powers[i] = power;
        }
    }
    if (!decompress_many(f, arena, powers, COMPRESSED_POWERS * blocks))
        return false;
    for (size_t b = 0; b < blocks; b++) {
        fp12 *product = values + b, *power = powers + COMPRESSED_POWERS * b;
        *product = *power;
        for (size_t k = 1; k < COMPRESSED_POWERS; k++)
            fp12_mul(f, product, product, ++power);
        for (word bits = remaining_bits >> 1; bits; bits >>= 1) {
            cyclotomic_square(f, power);
            if (bits & 1)
                fp12_mul(f, product, product, power);
        }
    }
    return true;
}

#if LANES == 4
#include "group/target/seed_power_packed.inc.h"
#endif

static bool gt_multiply_by_minus_seed(const group *g, memory_arena *arena, void *values,
                                      size_t blocks) {
    arena_mark mark = arena->top;
    bool is_done = false;
#if LANES == 4
    is_done = blocks == 1 && has_equal_lanes(values) && raise_one_element(&g->f, arena, values);
#endif
    is_done = is_done || raise_each_lane(&g->f, arena, values, blocks);
    arena_release(arena, mark);
    return is_done;
}
