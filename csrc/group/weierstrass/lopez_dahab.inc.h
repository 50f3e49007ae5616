/* The formulas for the odd-order points of y^2 + x y = x^3 + a x^2 + b, in Lopez-Dahab coordinates:
 * x = X/Z and y = Y/Z^2. point.inc.h has the contract. The source is the Explicit-Formulas
 * Database.
 *
 * Most additions are affine and share an inversion, at a cost of 5M + 1S. Lambda coordinates would
 * raise that to 9M + 2S, and save only three squarings in the few projective additions. */

INLINE void add_times_a(const group *g, fe *r, const fe *value) {
    fe product = *value;
    if (CURVE_A == A_IS_ANY)
        fe_product(&g->f, &product, value, CONSTANT(g, WEIERSTRASS_A));
    if (CURVE_A != A_IS_ZERO)
        fe_add(&g->f, r, r, &product);
}

/* Doubles `p` by Lange's formula, at a cost of 4M + 4S. X is not 0, so the new Z is 0 only if the
 * old one is. `twist` is unused, because a binary twist has its own group. */
NOINLINE void double_point(const group *g, point *restrict p, const fe *twist) {
    (void)twist;
    const field *f = &g->f;
    fe slope_den, xx, slope_num, both;
    fe_mul(f, &slope_den, &p->x, &p->z);
    fe_square(f, &xx, &p->x);
    fe_add(f, &slope_num, &xx, &p->y);
    fe_square(f, &p->z, &slope_den);
    fe_square(f, &xx, &xx);
    fe_mul(f, &both, &slope_den, &slope_num);
    fe_square(f, &p->x, &slope_num);
    fe_mul(f, &xx, &xx, &p->z);
    fe_add(f, &p->x, &p->x, &both);
    add_times_a(g, &p->x, &p->z);
    fe_add(f, &both, &both, &p->z);
    fe_mul(f, &p->y, &both, &p->x);
    fe_add(f, &p->y, &p->y, &xx);
}

/* Adds the affine `q` to `p` by Al-Daoud's formula, at a cost of 8M + 5S. */
INLINE void add_by_mixed_chord(const group *g, point *sum, fe *slope_den, fe *slope_num,
                               const point *p, const point *q) {
    const field *f = &g->f;
    fe scale, first, second, both;
    fe_square(f, &first, &p->z);
    fe_mul(f, slope_den, &q->x, &p->z);
    fe_mul(f, slope_num, &q->y, &first);
    fe_add(f, slope_den, slope_den, &p->x);
    fe_add(f, slope_num, slope_num, &p->y);
    fe_mul(f, &scale, slope_den, &p->z);
    fe_square(f, &first, slope_den);
    fe_square(f, &sum->x, slope_num);
    fe_square(f, &sum->z, &scale);
    add_times_a(g, &first, &scale);
    fe_mul(f, &both, slope_num, &scale);
    fe_mul(f, &first, &first, &scale);
    fe_mul(f, &second, &q->x, &sum->z);
    fe_add(f, &sum->x, &sum->x, &both);
    fe_add(f, &sum->x, &sum->x, &first);
    fe_square(f, &scale, &sum->z);
    fe_add(f, &second, &second, &sum->x);
    fe_add(f, &both, &both, &sum->z);
    fe_add(f, &first, &q->x, &q->y);
    fe_mul(f, &second, &second, &both);
    fe_mul(f, &first, &first, &scale);
    fe_add(f, &sum->y, &first, &second);
}

/* Adds the projective `q` to `p` by the formula of Higuchi and Takagi, at a cost of 13M + 4S. */
NOINLINE void add_by_full_chord(const field *f, point *sum, fe *slope_den, fe *slope_num,
                                const point *p, const point *q) {
    fe x[2], y[2], xx[2], den_squared, both, other;
    for (size_t i = 0; i < 2; i++) {
        const point *self = i ? q : p, *peer = i ? p : q;
        fe_product(f, x + i, &self->x, &peer->z);
        fe_square(f, &other, &peer->z);
        fe_product(f, y + i, &self->y, &other);
        fe_square(f, xx + i, x + i);
    }
    fe_add(f, slope_den, x, x + 1);
    fe_add(f, slope_num, y, y + 1);
    fe_add(f, &den_squared, xx, xx + 1);
    fe_product(f, &both, slope_num, slope_den);
    fe_product(f, &other, &p->z, &q->z);
    fe_product(f, &sum->z, &other, &den_squared);
    for (size_t i = 0; i < 2; i++) {
        fe_add(f, xx + i, xx + i, y + i);
        fe_product(f, xx + i, xx + i, x + 1 - i);
    }
    fe_add(f, &sum->x, xx, xx + 1);
    fe_product(f, x, x, &both);
    fe_product(f, y, y, &den_squared);
    fe_add(f, &other, x, y);
    fe_product(f, &other, &other, &den_squared);
    fe_add(f, &both, &both, &sum->z);
    fe_product(f, &both, &both, &sum->x);
    fe_add(f, &sum->y, &other, &both);
}

INLINE void add_by_chord(const group *g, point *sum, fe *slope_den, fe *slope_num, const point *p,
                         const point *q, bool q_is_affine) {
    if (q_is_affine)
        add_by_mixed_chord(g, sum, slope_den, slope_num, p, q);
    else
        add_by_full_chord(&g->f, sum, slope_den, slope_num, p, q);
}

INLINE void negate_y(const field *f, fe *r, const fe *x, const fe *y) { fe_add(f, r, x, y); }

INLINE void negate_point(const field *f, point *p) {
    fe product;
    fe_product(f, &product, &p->x, &p->z);
    fe_add(f, &p->y, &p->y, &product);
}

INLINE void affine_tangent(const group *g, fe *slope_num, fe *slope_den, const fe *x, const fe *y) {
    fe_square(&g->f, slope_num, x);
    fe_add(&g->f, slope_num, slope_num, y);
    *slope_den = *x;
}

INLINE void affine_sum_x(const group *g, fe *r, const fe *slope, const fe *x_total) {
    fe_add(&g->f, r, r, slope);
    fe_add(&g->f, r, r, x_total);
    fe_add(&g->f, r, r, CONSTANT(g, WEIERSTRASS_A));
}

INLINE void affine_sum_y(const field *f, fe *r, const fe *sum_x, const fe *y) {
    fe_add(f, r, r, sum_x);
    fe_add(f, r, r, y);
}

INLINE void scale_x(const field *f, fe *r, const fe *x, const fe *z) { fe_product(f, r, x, z); }

INLINE void scale_both(const field *f, fe *x, fe *y, const point *p, const fe *z) {
    fe_square(f, y, z);
    fe_product(f, x, &p->x, z);
    fe_product(f, y, y, &p->y);
}

#define NEVER_ZERO COORDINATE_X
