/* A projective point of a Weierstrass curve. Its coordinates are tight and within [2]. All limbs of
 * Z are zero if and only if it is the point at infinity. The file of each coordinate system defines
 * the following.
 *
 *   double_point, add_by_chord, negate_point   operate on such points.
 *   negate_y(r, x, y)                          sets r to the y of -(x, y), loose.
 *   affine_tangent(num, den, x, y)             gives the slope of the tangent as num / den.
 *   affine_sum_x(r, slope, x_total)            turns r = slope^2 into the x of a sum, loose.
 *   affine_sum_y(r, sum_x, y)                  turns r = slope (x - sum_x) into its y, loose.
 *   scale_x, scale_both                        multiply coordinates by their powers of a Z.
 *   NEVER_ZERO                                 is the affine coordinate that is 0 only at order 2.
 */

#ifndef CURVE_A /* A unit for a single curve defines this as a constant. */
#define CURVE_A g->params->a_kind
#endif

typedef struct {
    fe x, y, z;
} point;

INLINE void point_select(point *r, lane_mask choose_a, const point *a, const point *b) {
    fe_select(&r->x, choose_a, &a->x, &b->x);
    fe_select(&r->y, choose_a, &a->y, &b->y);
    fe_select(&r->z, choose_a, &a->z, &b->z);
}
