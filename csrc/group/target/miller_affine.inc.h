/* Miller's loop in affine coordinates, for many pairs. In each step, all pairs share one inversion.
 * A line is divided by the y of P, so that one of its three terms needs no multiplication. Every Q
 * must be in G2, where no denominator is 0. */

/* The inversions cost more than they save for fewer blocks of pairs than this. */
enum { MIN_AFFINE_MILLER_STEPS = LANES == 1 ? 7 : 4 };

typedef struct {
    fe x, y; /* The current multiple of Q, tight and within [2]. */
    fe qx, qy;
    /* These are 1 / py and -px / py. They are 0 in idle lanes, whose line is then w^3, which the
     * final exponentiation removes. */
    fp constant_scale, slope_scale;
    lane_mask idle;
} affine_pair;

/* Loads `steps` blocks of pairs. `scratch` has capacity for 2 `steps` elements. */
static void load_affine_pairs(const field *f, affine_pair *pairs, fp *scratch,
                              const point_ref *g1_refs, const point_ref *g2_refs, size_t steps) {
    fp one, zero;
    fp_one(f, &one);
    fp_zero(&zero);
    for (size_t i = 0; i < steps; i++) {
        miller_pair t;
        load_pair(f, &t, g1_refs + i * LANES, g2_refs + i * LANES);
        fe_reduce(f, &t.qy);
        pairs[i] = (affine_pair){t.qx, t.qy, t.qx, t.qy, zero, t.minus_px, t.idle};
        fp_select(scratch + i, t.idle, &one, &t.py);
    }
    fp_invert_many_var(f, scratch + steps, scratch, steps);
    for (size_t i = 0; i < steps; i++) {
        affine_pair *t = pairs + i;
        fp_select(&t->constant_scale, t->idle, &zero, scratch + i);
        multiply_part(f, &t->slope_scale, &t->slope_scale, &t->constant_scale);
    }
}

/* Sets `r` to the denominator of the next slope of `t`, up to a constant. */
INLINE void get_slope_denominator(const field *f, fe *r, const affine_pair *t, bool is_chord) {
    if (is_chord) {
        fe_sub(f, r, &t->qx, &t->x, 3);
        fe_carry(f, r);
    } else {
        *r = t->y;
    }
}

/* The next two functions take the inverse of the denominator's norm. They give the line as y =
 * slope x - offset, with `offset` tight and within [4]. */

/* With s = 3 / 2y, the slope is s x^2. The curve's equation turns the offset s x^3 - y into y / 2 -
 * 4 xi s, which needs no product. */
NOINLINE void compute_affine_tangent(const field *f, fe *slope, fe *offset, const affine_pair *t,
                                     const fp *inverse_norm) {
    fe s, other;
    fp scale;
    fp_half(f, &scale, inverse_norm);
    fp_add(f, &scale, &scale, inverse_norm);
    fp_carry(f, &scale);
    get_slope_denominator(f, &s, t, false);
    divide_conjugate(f, &s, &scale);
    fe_square(f, slope, &t->x);
    fe_mul(f, slope, slope, &s);
    fe_add(f, &s, &s, &s);
    fe_mul_by_xi(f, &other, &s, 3);
    fe_add(f, &other, &other, &other);
    fe_reduce(f, &other);
    fe_half(f, offset, &t->y);
    fe_sub(f, offset, offset, &other, 2);
    fe_carry(f, offset);
}

NOINLINE void compute_affine_chord(const field *f, fe *slope, fe *offset, const affine_pair *t,
                                   const fp *inverse_norm) {
    fe inverse;
    get_slope_denominator(f, &inverse, t, true);
    divide_conjugate(f, &inverse, inverse_norm);
    fe_sub(f, slope, &t->qy, &t->y, 2);
    fe_carry(f, slope);
    fe_mul(f, slope, slope, &inverse);
    fe_mul(f, offset, slope, &t->x);
    fe_sub(f, offset, offset, &t->y, 2);
    fe_carry(f, offset);
}

/* Doubles the multiple in `t`, or adds Q to it if `is_chord` is set. The line through the operands
 * is line[0] + line[1] w^2 + w^3. */
NOINLINE void affine_step(const field *f, fe line[2], affine_pair *t, const fp *inverse_norm,
                          bool is_chord) {
    fe slope, offset, other;
    (is_chord ? compute_affine_chord : compute_affine_tangent)(f, &slope, &offset, t, inverse_norm);
    fe_add(f, &other, &t->x, is_chord ? &t->qx : &t->x);
    fe_square(f, &t->x, &slope);
    fe_scale(f, line, &offset, &t->constant_scale);
    fe_sub(f, &t->x, &t->x, &other, 3);
    fe_reduce(f, &t->x);
    fe_scale(f, line + 1, &slope, &t->slope_scale);
    fe_mul(f, &other, &slope, &t->x);
    fe_sub(f, &t->y, &offset, &other, 2);
    fe_reduce(f, &t->y);
}

/* Runs one step of all `pairs`, and multiplies buffers[0] by their lines. The two buffers
 * alternate, and `norms` is scratch for 2 `steps` elements. */
static void multiply_by_affine_lines(const field *f, fp12 *buffers[2], affine_pair *pairs,
                                     fp *norms, size_t steps, bool is_chord) {
    fp one;
    fp_one(f, &one);
    for (size_t i = 0; i < steps; i++) {
        fe denominator;
        get_slope_denominator(f, &denominator, pairs + i, is_chord);
        fe_norm(f, norms + i, &denominator);
        fp_select(norms + i, pairs[i].idle, &one, norms + i);
    }
    fp_invert_many_var(f, norms + steps, norms, steps);
    for (size_t i = 0; i < steps; i++) {
        fe line[2];
        fp12 *value = buffers[0];
        affine_step(f, line, pairs + i, norms + i, is_chord);
        fp12_mul_by_monic_line(f, buffers[1], value, line);
        buffers[0] = buffers[1];
        buffers[1] = value;
    }
}

/* Runs the loop for -x on buffers[0], as miller_loop does. */
static void miller_loop_affine(const field *f, memory_arena *arena, fp12 *buffers[2],
                               const point_ref *g1_refs, const point_ref *g2_refs, size_t steps) {
    arena_mark mark = arena->top;
    affine_pair *pairs = ARENA_ALLOC(arena, affine_pair, steps);
    fp *norms = ARENA_ALLOC(arena, fp, 2 * steps);
    load_affine_pairs(f, pairs, norms, g1_refs, g2_refs, steps);
    for (unsigned bit = 63; bit--;) {
        if (bit < 62)
            fp12_square(f, buffers[0], buffers[0]);
        multiply_by_affine_lines(f, buffers, pairs, norms, steps, false);
        if (BLS12_MINUS_SEED >> bit & 1)
            multiply_by_affine_lines(f, buffers, pairs, norms, steps, true);
    }
    arena_release(arena, mark);
}
