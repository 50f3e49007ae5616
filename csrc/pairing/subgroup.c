/* Tests subgroup membership with endomorphisms (Scott, ePrint 2021/1130), and clears cofactors. */
#include "pairing/pairing.h"

void multiply_by_minus_seed(const group *g, memory_arena *arena, void *points, size_t blocks) {
    if (g->ops->multiply_by_minus_seed && g->ops->multiply_by_minus_seed(g, arena, points, blocks))
        return;
    arena_mark mark = arena->top;
    const void *base = copy_points(g, arena, points, blocks);
    for (unsigned bit = 63, next; bit; bit = next) {
        word lower_bits = BLS12_MINUS_SEED & (((word)1 << bit) - 1);
        next = lower_bits ? words_bit_length_var(&lower_bits, 1) - 1 : 0;
        g->ops->double_n(g, points, blocks, bit - next, nullptr);
        if (lower_bits)
            g->ops->add(g, points, base, blocks, false);
    }
    arena_release(arena, mark);
}

/* Clears from `members` the lanes of `values` that fail f^(p^4 - p^2 + 1) = 1, which includes 0.
 * That is tested as f^(p^4) f = f^(p^2) and f f^(p^6) = 1. */
static void test_cyclotomic(const group *g, memory_arena *arena, lane_mask *members,
                            const void *values, size_t blocks) {
    void *second = copy_points(g, arena, values, blocks),
         *norm = copy_points(g, arena, values, blocks);
    group_frobenius(g, second, blocks);
    group_frobenius(g, second, blocks);
    void *fourth = copy_points(g, arena, second, blocks);
    group_frobenius(g, fourth, blocks);
    group_frobenius(g, fourth, blocks);
    g->ops->add(g, fourth, values, blocks, false);
    g->ops->add(g, fourth, second, blocks, true);
    g->ops->add(g, norm, values, blocks, true);
    for (size_t b = 0; b < blocks; b++)
        members[b] &= g->ops->is_identity(g, point_block(g, fourth, b)) &
                      g->ops->is_identity(g, point_block(g, norm, b));
}

/* For a member of G1, the endomorphism multiplies by -x^2. For a member of G2 or GT, the Frobenius
 * map multiplies by x. */
void test_membership(const pairing_group *p, memory_arena *arena, lane_mask *members,
                     const void *points, size_t blocks) {
    const group *g = &p->g;
    arena_mark mark = arena->top;
    void *image = copy_points(g, arena, points, blocks),
         *multiple = copy_points(g, arena, points, blocks);
    multiply_by_minus_seed(g, arena, multiple, blocks);
    if (p->id == BATCHSIG_GROUP_G1) {
        multiply_by_minus_seed(g, arena, multiple, blocks);
        group_endomorphism(g, image, blocks, false);
    } else {
        group_frobenius(g, image, blocks);
    }
    g->ops->add(g, multiple, image, blocks, false);
    for (size_t b = 0; b < blocks; b++)
        members[b] = g->ops->is_identity(g, point_block(g, multiple, b));
    if (p->id == BATCHSIG_GROUP_GT)
        test_cyclotomic(g, arena, members, points, blocks);
    arena_release(arena, mark);
}

/* The multiplier is 1 - x in G1, and x^2 - x - 1 + (x - 1) psi + 2 psi^2 in G2 (Budroni and
 * Pintore, ePrint 2017/419). */
void clear_cofactor(const pairing_group *p, memory_arena *arena, void *points, size_t blocks) {
    const group *g = &p->g;
    arena_mark mark = arena->top;
    void *sum = copy_points(g, arena, points, blocks);
    multiply_by_minus_seed(g, arena, sum, blocks);
    if (p->id == BATCHSIG_GROUP_G2) {
        void *original = copy_points(g, arena, points, blocks);
        group_frobenius(g, points, blocks);
        g->ops->add(g, sum, points, blocks, true); /* Now sum = -(x + psi) P. */
        group_frobenius(g, points, blocks);
        g->ops->double_n(g, points, blocks, 1, nullptr);
        g->ops->add(g, points, original, blocks, true);
        g->ops->add(g, points, sum, blocks, false);
        multiply_by_minus_seed(g, arena, sum, blocks);
    }
    g->ops->add(g, points, sum, blocks, false);
    arena_release(arena, mark);
}
