/* Multiplies many points of the curve of G2, y^2 = x^3 + 4 xi, by the seed of BLS12-381. The points
 * stay affine, and each step has one inversion for all blocks. */

/* With fewer blocks, the inversions cost more than affine coordinates save. */
enum { MIN_SEED_BLOCKS = 16 };

/* Doubles the finite lanes of `sums`. With s = 3 / y and v = 1/4 - xi s^2, the curve's equation
 * gives the double as (x v, y / 8 + xi s (2 v + 5/2)). The order is odd, so y is not 0. `norms` is
 * scratch for 2 `blocks` elements. */
NOINLINE void double_affine_step(const field *f, affine_sum *sums, const affine_lanes *lanes,
                                 fp *norms, size_t blocks) {
    fp one, quarter, five_halves;
    fp_one(f, &one);
    fp_half(f, &five_halves, &one);
    fp_reduce(f, &five_halves);
    fp_half(f, &quarter, &five_halves);
    fp_reduce(f, &quarter);
    fp_add(f, &five_halves, &five_halves, &one);
    fp_add(f, &five_halves, &five_halves, &one);
    fp_reduce(f, &five_halves);
    for (size_t b = 0; b < blocks; b++) {
        fe_norm(f, norms + b, &sums[b].y);
        fp_select(norms + b, lanes[b].infinite, &one, norms + b);
    }
    fp_invert_many_var(f, norms + blocks, norms, blocks);
    for (size_t b = 0; b < blocks; b++) {
        fe *x = &sums[b].x, *y = &sums[b].y, s = *y, square, v;
        fp scale;
        fp_add(f, &scale, norms + b, norms + b);
        fp_add(f, &scale, &scale, norms + b);
        fp_carry(f, &scale);
        divide_conjugate(f, &s, &scale);
        fe_square(f, &square, &s);
        fp_add(f, &v.real, &quarter, &square.imaginary);
        fp_sub(f, &v.real, &v.real, &square.real, 2);
        fp_add(f, &v.imaginary, &square.real, &square.imaginary);
        fp_negate(f, &v.imaginary, &v.imaginary, 3);
        fe_carry(f, &v);
        fe_mul(f, x, x, &v);
        fe_add(f, &v, &v, &v);
        fp_add(f, &v.real, &v.real, &five_halves);
        fe_carry(f, &v);
        fe_mul(f, &s, &s, &v);
        fe_mul_by_xi(f, &v, &s, 2);
        for (size_t i = 0; i < 3; i++)
            fe_half(f, y, y);
        fe_add(f, y, y, &v);
        fe_reduce(f, y);
    }
}

static bool op_multiply_by_minus_seed(const group *g, memory_arena *arena, void *points,
                                      size_t blocks) {
    if (blocks < MIN_SEED_BLOCKS)
        return false;
    arena_mark mark = arena->top;
    void *bases = alloc_affines(g, arena, blocks * LANES);
    group_to_affines(g, arena, bases, AFFINE_SIZE, points, blocks * LANES);
    point_ref *refs = ARENA_ALLOC(arena, point_ref, blocks * LANES);
    ref_run *runs = ARENA_ALLOC(arena, ref_run, blocks);
    affine_sum *sums = ARENA_ALLOC(arena, affine_sum, blocks);
    affine_lanes *lanes = ARENA_ALLOC(arena, affine_lanes, blocks);
    fp *norms = ARENA_ALLOC(arena, fp, 2 * blocks);
    for (size_t i = 0; i < blocks * LANES; i++)
        refs[i] = (point_ref)affine_at(g, bases, i);
    for (size_t b = 0; b < blocks; b++) {
        runs[b] = (ref_run){refs + b * LANES, 1};
        lanes[b].infinite = load_affine(&g->f, &sums[b].x, &sums[b].y, runs[b].refs, 0);
        fe_reduce(&g->f, &sums[b].y);
    }
    for (unsigned bit = 63; bit--;) {
        double_affine_step(&g->f, sums, lanes, norms, blocks);
        if (BLS12_MINUS_SEED >> bit & 1)
            add_affine_step(g, sums, lanes, runs, blocks, 0);
    }
    for (size_t b = 0; b < blocks; b++) {
        point *product = (point *)points + b;
        product->x = sums[b].x;
        product->y = sums[b].y;
        set_affine_z(&g->f, product, lanes[b].infinite);
    }
    arena_release(arena, mark);
    return true;
}
