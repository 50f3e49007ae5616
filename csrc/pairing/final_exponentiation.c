/* The final exponentiation of the pairing, on one block. */
#include "pairing/pairing.h"

static void *copy_frobenius_image(const group *g, memory_arena *arena, const void *value,
                                  unsigned times) {
    void *image = copy_points(g, arena, value, 1);
    while (times--)
        group_frobenius(g, image, 1);
    return image;
}

/* Raises `value` to the power p^6 - 1. For its conjugate f' and N = f f' in Fp6, that power is f'^2
 * / N. The product of N and its two conjugates over Fp2 lies in Fp2, where it is inverted. */
static void make_unitary(const group *g, memory_arena *arena, void *value) {
    const field *f = &g->f;
    void *norm = copy_points(g, arena, value, 1);
    const void *original = copy_points(g, arena, value, 1);
    g->ops->add(g, norm, original, 1, true);
    memcpy(value, copy_frobenius_image(g, arena, norm, 2), g->ops->point_size);
    g->ops->add(g, value, copy_frobenius_image(g, arena, value, 2), 1, false);
    g->ops->add(g, norm, value, 1, false);
    /* The inverse is computed as n / n^2, so that the other coefficients of a packed element stay
     * 0. */
    void *inverse = copy_blocks(f, arena, norm, 1);
    f->ops->invert_var(f, arena, inverse, 1);
    f->ops->square(f, inverse, inverse, 1);
    f->ops->mul(f, norm, norm, inverse, 1);
    g->ops->add(g, value, norm, 1, false);
    g->ops->add(g, value, original, 1, true);
    g->ops->add(g, value, original, 1, true);
}

void raise_to_easy_part(const group *g, memory_arena *arena, void *value) {
    arena_mark mark = arena->top;
    make_unitary(g, arena, value);
    g->ops->add(g, value, copy_frobenius_image(g, arena, value, 2), 1, false);
    arena_release(arena, mark);
}

/* The exponent of the hard part is (x - 1)^2 (x + p)(x^2 + p^2 - 1) + 3 (Hayashida et al., ePrint
 * 2020/875). */
void raise_to_hard_part(const group *g, memory_arena *arena, void *value) {
    arena_mark mark = arena->top;
    void *power = copy_points(g, arena, value, 1);
    g->ops->double_n(g, value, 1, 1, nullptr);
    g->ops->add(g, value, power, 1, false);
    for (unsigned factor = 0; factor < 3; factor++) {
        const void *term = copy_frobenius_image(g, arena, power, factor == 2);
        multiply_by_minus_seed(g, arena, power, 1);
        g->ops->add(g, power, term, 1, factor == 2);
    }
    /* `power` is now the inverse of the value needed, because its last factor was -x - p. */
    g->ops->add(g, value, power, 1, false);
    g->ops->add(g, value, copy_frobenius_image(g, arena, power, 2), 1, true);
    multiply_by_minus_seed(g, arena, power, 1);
    multiply_by_minus_seed(g, arena, power, 1);
    g->ops->add(g, value, power, 1, true);
    arena_release(arena, mark);
}
