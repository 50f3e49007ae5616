/* Loads and stores the affines of a Weierstrass curve, and adds in affine coordinates, with one
 * inversion shared among many blocks.
 *
 * An affine holds the fully reduced x and y in the field's internal form. An affine of all zeros is
 * the point at infinity. */

enum { AFFINE_SIZE = (2 * FE_WORDS + 7) / 8 * CACHE_LINE };

/* Loads `refs`, with the lanes `also_negate` negated. `x` is tight, and `y` is within [2] but tight
 * only after fe_carry. Returns the lanes at infinity. */
INLINE lane_mask load_affine(const field *f, fe *x, fe *y, const point_ref refs[LANES],
                             lane_mask also_negate) {
    vec words[2 * FE_WORDS];
    fe negated_y;
    lane_mask negated = load_refs(words, refs, 2 * FE_WORDS) ^ also_negate;
    const vec *nonzero_coordinate = words + NEVER_ZERO * FE_WORDS;
    vec all_bits = nonzero_coordinate[0];
    UNROLL for (size_t i = 1; i < FE_WORDS; i++) {
        all_bits = vec_or(all_bits, nonzero_coordinate[i]);
    }
    fe_unpack(x, words, 1);
    fe_unpack(y, words + FE_WORDS, 1);
    negate_y(f, &negated_y, x, y);
    fe_select(y, negated, &negated_y, y);
    return vec_equal(all_bits, vec_set(0));
}

INLINE void set_affine_z(const field *f, point *p, lane_mask infinite) {
    fe zero;
    fe_zero(&zero);
    fe_one(f, &p->z);
    fe_select(&p->z, infinite, &zero, &p->z);
}

NOINLINE void point_from_affine(const field *f, point *p, const point_ref refs[LANES],
                                lane_mask also_negate) {
    set_affine_z(f, p, load_affine(f, &p->x, &p->y, refs, also_negate));
    fe_carry(f, &p->y);
}

/* Stores (x, y) in `affines`, or infinity in the lanes `infinite`. Both are tight and within
 * [2]. */
NOINLINE void store_affine(const field *f, void *const affines[LANES], const fe *x, const fe *y,
                           lane_mask infinite) {
    vec words[2 * FE_WORDS];
    fe coordinates[2] = {*x, *y};
    UNROLL for (size_t i = 0; i < 2; i++) {
        fe_canonical_from_tight(f, coordinates + i);
        fe_pack(words + i * FE_WORDS, coordinates + i);
    }
    UNROLL for (size_t i = 0; i < 2 * FE_WORDS; i++) {
        words[i] = vec_select(infinite, vec_set(0), words[i]);
    }
    vec_store_transposed(affines, words, 2 * FE_WORDS);
}

/* A partial sum. Its x and y are tight and within [2]. */
typedef struct {
    fe x, y;
    fe slope_den, slope, x_total; /* These belong to the addition in progress. */
} affine_sum;

typedef struct {
    lane_mask infinite, adding;
} affine_lanes;

/* Handles the lanes with equal x. If the points are equal, it replaces the chord by the tangent. If
 * they are negations of each other, it marks the sum as infinite. */
NOINLINE void fix_affine_equal_x(const group *g, affine_sum *s, affine_lanes *lanes,
                                 fe *slope_num) {
    const field *f = &g->f;
    lane_mask equal_x = lanes->adding & fe_is_zero(f, &s->slope_den);
    lane_mask equal = equal_x & fe_is_zero(f, slope_num);
    fe other, slope_den;
    affine_tangent(g, &other, &slope_den, &s->x, &s->y);
    fe_select(&s->slope_den, equal, &slope_den, &s->slope_den);
    fe_factor(f, slope_num);
    fe_select(slope_num, equal, &other, slope_num);
    lanes->infinite |= equal_x & ~equal;
    lanes->adding &= ~equal_x | equal;
}

/* Starts the addition of `refs` to `s`, and sets s->slope to the slope's numerator. */
INLINE void begin_affine(const group *g, affine_sum *s, affine_lanes *lanes,
                         const point_ref refs[LANES]) {
    const field *f = &g->f;
    fe x, y, slope_den, slope_num, one;
    lane_mask addend_infinite = load_affine(f, &x, &y, refs, 0);
    lanes->adding = ALL_LANES & ~(addend_infinite | lanes->infinite);
    if (UNLIKELY(lanes->infinite)) {
        fe_carry(f, &y);
        fe_select(&s->x, lanes->infinite, &x, &s->x);
        fe_select(&s->y, lanes->infinite, &y, &s->y);
        lanes->infinite &= addend_infinite;
    }
    fe_add(f, &s->x_total, &x, &s->x);
    fe_sub(f, &slope_den, &x, &s->x, 3);
    fe_sub(f, &slope_num, &y, &s->y, 3);
    fe_carry(f, &slope_den);
    if (UNLIKELY(fe_maybe_zero(f, &slope_den, 4) & lanes->adding)) {
        fe fixed_num = slope_num;
        s->slope_den = slope_den;
        fix_affine_equal_x(g, s, lanes, &fixed_num);
        slope_den = s->slope_den;
        slope_num = fixed_num;
    } else {
        fe_factor(f, &slope_num);
    }
    fe_one(f, &one);
    fe_select(&s->slope_den, lanes->adding, &slope_den, &one);
    s->slope = slope_num;
}

/* Adds step `step` of each of `runs`, at a cost of 5M + 1S per block. Both loops are pipelines,
 * whose stages each work one block behind the previous stage. So adjacent operations are
 * independent, which keeps the multipliers saturated. */
NOINLINE void add_affine_step(const group *g, affine_sum *sums, affine_lanes *lanes,
                              const ref_run *runs, size_t blocks, size_t step) {
    enum { PREFETCH_DISTANCE = 4 };
    const field *f = &g->f;
    fe product;
    fe_one(f, &product);
    for (size_t i = 0; i <= blocks; i++) {
        if (i + PREFETCH_DISTANCE < blocks)
            prefetch_refs(runs[i + PREFETCH_DISTANCE].refs + step * LANES, AFFINE_SIZE);
        if (i < blocks)
            begin_affine(g, sums + i, lanes + i, runs[i].refs + step * LANES);
        if (i) {
            affine_sum *s = sums + i - 1;
            fe_mul_to_factor(f, &s->slope, &s->slope, &product);
            fe_mul_tight(f, &product, &s->slope_den, &product);
        }
    }
    fe inverse = product;
    fe_invert_var(f, &inverse);
    product = inverse;
    for (size_t i = blocks + 2; i--;) {
        bool has_x = i >= 1 && i <= blocks, has_y = i < blocks;
        fe x = {}, y = {};
        if (has_x)
            fe_square(f, &x, &sums[i - 1].slope);
        if (has_y)
            fe_mul(f, &y, &sums[i].slope_den, &sums[i].slope);
        if (has_x) {
            affine_sum *s = sums + i - 1;
            fe difference;
            affine_sum_x(g, &x, &s->slope, &s->x_total);
            fe_reduce(f, &x);
            fe_sub(f, &difference, &s->x, &x, 2);
            fe_factor(f, &difference);
            s->slope_den = difference;
            fe_select(&s->x, lanes[i - 1].adding, &x, &s->x);
        }
        if (i >= 2)
            fe_mul_to_factor(f, &sums[i - 2].slope, &product, &sums[i - 2].slope);
        if (has_y) {
            affine_sum *s = sums + i;
            affine_sum_y(f, &y, &s->x, &s->y);
            fe_reduce(f, &y);
            fe_select(&s->y, lanes[i].adding, &y, &s->y);
        }
        if (i >= 2)
            fe_mul_to_factor(f, &product, &product, &sums[i - 2].slope_den);
    }
}
