/* The formulas for a curve y^2 = x^3 + a x + b of odd order, in Jacobian coordinates: x = X/Z^2 and
 * y = Y/Z^3. point.inc.h has the contract. Costs count multiplications (M) and squarings (S). */

/* Sets r = (3 X^2 + a (c Z^2)^2) / 2, as a factor within [3.5]. c is `twist`, or 1 for nullptr. */
INLINE void compute_tangent_numerator(const group *g, fe *r, const fe *x, const fe *z,
                                      const fe *twist) {
    const field *f = &g->f;
    coefficient_kind kind = CURVE_A;
    fe zz, other;
    if (kind != A_IS_ZERO) {
        fe_square(f, &zz, z);
        if (twist) {
            fe_factor(f, &zz);
            fe_mul(f, &zz, &zz, twist);
        }
    }
    if (kind == A_IS_MINUS_THREE) {
        fe_add(f, &other, x, &zz);
        fe_sub(f, r, x, &zz, 2);
        fe_factor(f, &other);
        fe_factor(f, r);
        fe_mul(f, r, r, &other);
    } else {
        fe_square(f, r, x);
    }
    if (kind == A_IS_ANY) {
        fe_factor(f, &zz);
        fe_product(f, &other, &zz, &zz);
        fe_product(f, &other, &other, CONSTANT(g, WEIERSTRASS_A));
        fe_add(f, &other, &other, r);
        fe_half(f, &other, &other);
    } else {
        fe_half(f, &other, r);
    }
    fe_add(f, r, r, &other);
    fe_factor(f, r);
}

/* Doubles `p`, at a cost of 4M + 4S for a = -3. With the slope's numerator halved, its denominator
 * is Y Z, and the usual factors 4 and 8 disappear. The order is odd, so Y is not 0, and the new Z
 * is 0 only if the old one is. */
NOINLINE void double_point(const group *g, point *restrict p, const fe *twist) {
    const field *f = &g->f;
    fe slope_num, yy, xyy, x, other;
    fe_square_to_factor(f, &yy, &p->y);
    compute_tangent_numerator(g, &slope_num, &p->x, &p->z, twist);
    fe_mul(f, &xyy, &p->x, &yy);
    fe_square(f, &x, &slope_num);
    fe_mul_tight(f, &p->z, &p->y, &p->z);
    fe_add(f, &other, &xyy, &xyy);
    fe_sub(f, &p->x, &x, &other, 3);
    fe_reduce(f, &p->x);
    fe_sub(f, &other, &xyy, &p->x, 2);
    fe_factor(f, &other);
    fe_square(f, &yy, &yy);
    fe_mul(f, &other, &other, &slope_num);
    fe_sub(f, &p->y, &other, &yy, 2);
    fe_reduce(f, &p->y);
}

/* Sets sum = p + q by the chord. The result is correct unless either point is at infinity, or
 * `slope_den`, the difference of their x, is 0. It costs 8M + 3S if `q_is_affine` is set, and
 * otherwise 12M + 4S. */
INLINE void add_by_chord(const group *g, point *sum, fe *slope_den, fe *slope_num, const point *p,
                         const point *q, bool q_is_affine) {
    const field *f = &g->f;
    fe x = p->x, y = p->y, z = p->z, square, cube, other;
    if (!q_is_affine) {
        fe_product(f, &square, &q->z, &q->z);
        fe_product(f, &y, &y, &q->z);
        fe_product(f, &x, &x, &square);
        fe_product(f, &z, &z, &q->z);
        fe_product(f, &y, &y, &square);
    }
    fe_square_to_factor(f, &square, &p->z);
    fe_mul_to_factor(f, &cube, &q->y, &p->z);
    fe_mul(f, slope_den, &q->x, &square);
    fe_mul(f, slope_num, &cube, &square);
    fe_sub(f, slope_den, slope_den, &x, 3); /* The result is within [4.2]. */
    fe_sub(f, slope_num, slope_num, &y, 3);
    fe_carry(f, slope_den);
    fe_carry(f, slope_num);
    fe_square_to_factor(f, &square, slope_den);
    fe_square(f, &sum->x, slope_num);
    fe_mul_tight(f, &sum->z, &z, slope_den);
    fe_mul_tight(f, &cube, &square, slope_den);
    fe_mul(f, &x, &x, &square);
    fe_add(f, &other, &x, &x);
    fe_add(f, &other, &other, &cube);
    fe_sub(f, &sum->x, &sum->x, &other, 5);
    fe_reduce(f, &sum->x);
    fe_mul(f, &y, &y, &cube);
    fe_sub(f, &x, &x, &sum->x, 2);
    fe_factor(f, &x);
    fe_mul(f, &sum->y, &x, slope_num);
    fe_sub(f, &sum->y, &sum->y, &y, 2);
    fe_reduce(f, &sum->y);
}

INLINE void negate_y(const field *f, fe *r, const fe *x, const fe *y) {
    (void)x;
    fe_negate(f, r, y, 2);
}

INLINE void negate_point(const field *f, point *p) {
    fe_negate(f, &p->y, &p->y, 3);
    fe_reduce(f, &p->y);
}

INLINE void affine_tangent(const group *g, fe *slope_num, fe *slope_den, const fe *x, const fe *y) {
    fe one;
    fe_one(&g->f, &one);
    compute_tangent_numerator(g, slope_num, x, &one, nullptr);
    *slope_den = *y;
}

INLINE void affine_sum_x(const group *g, fe *r, const fe *slope, const fe *x_total) {
    (void)slope;
    fe_sub(&g->f, r, r, x_total, 4);
}

INLINE void affine_sum_y(const field *f, fe *r, const fe *sum_x, const fe *y) {
    (void)sum_x;
    fe_sub(f, r, r, y, 3);
}

INLINE void scale_x(const field *f, fe *r, const fe *x, const fe *z) {
    fe square;
    fe_product(f, &square, z, z);
    fe_product(f, r, x, &square);
}

INLINE void scale_both(const field *f, fe *x, fe *y, const point *p, const fe *z) {
    fe square;
    fe_product(f, &square, z, z);
    fe_product(f, y, &p->y, z);
    fe_product(f, x, &p->x, &square);
    fe_product(f, y, y, &square);
}

#define NEVER_ZERO COORDINATE_Y
