/* The group_ops of the odd-order points of a Weierstrass curve. This file defines GROUP_OPS. */
#include "field/fe.h"
#include "group/refs.inc.h"

#include "group/weierstrass/point.inc.h"

#if FE_BINARY
#include "group/weierstrass/lopez_dahab.inc.h"
#else
#include "group/weierstrass/jacobian.inc.h"
#endif

#include "group/weierstrass/addition.inc.h"

#include "group/weierstrass/affine.inc.h"

enum {
    /* With fewer blocks, the inversion costs more than affine additions save. */
    MIN_AFFINE_BLOCKS = FE_DEGREE > 1 ? 8 : 32,
    /* With more blocks, the partial sums do not fit in the L2 cache. */
    MAX_AFFINE_BLOCKS = (FE_WORDS > 4 ? 128 : 256) / FE_DEGREE,
};

/* Adds the first steps of `runs` in affine coordinates, and returns the number of those steps. */
static size_t add_runs_affine(const group *g, memory_arena *arena, point *points, bool overwrite,
                              const ref_run *runs, size_t blocks) {
    const field *f = &g->f;
    arena_mark mark = arena->top;
    affine_sum *sums = ARENA_ALLOC(arena, affine_sum, blocks);
    affine_lanes *lanes = ARENA_ALLOC(arena, affine_lanes, blocks);
    for (size_t b = 0; b < blocks; b++) {
        if (b + 8 < blocks)
            prefetch_refs(runs[b + 8].refs, AFFINE_SIZE);
        lanes[b].infinite = load_affine(f, &sums[b].x, &sums[b].y, runs[b].refs, 0);
        fe_carry(f, &sums[b].y);
    }
    size_t steps = runs[MIN_AFFINE_BLOCKS - 1].steps;
    for (size_t step = 1, active = blocks; step < steps; step++) {
        while (runs[active - 1].steps <= step)
            active--;
        add_affine_step(g, sums, lanes, runs, active, step);
    }
    for (size_t b = 0; b < blocks; b++) {
        point other, *sum = overwrite ? points + b : &other;
        sum->x = sums[b].x;
        sum->y = sums[b].y;
        set_affine_z(f, sum, lanes[b].infinite);
        if (!overwrite)
            add_affine(g, points + b, sum);
    }
    arena_release(arena, mark);
    return steps;
}

static void add_tile(const group *g, memory_arena *arena, point *points, bool overwrite,
                     const ref_run *runs, size_t blocks) {
    size_t step = 0;
    if (blocks >= MIN_AFFINE_BLOCKS && runs[MIN_AFFINE_BLOCKS - 1].steps > 1)
        step = add_runs_affine(g, arena, points, overwrite, runs, blocks);
    for (; step < runs[0].steps; step++) {
        for (size_t b = 0; b < blocks && step < runs[b].steps; b++) {
            point other, *q = overwrite && !step ? points + b : &other;
            if (b + 1 < blocks && step < runs[b + 1].steps)
                prefetch_refs(runs[b + 1].refs + step * LANES, AFFINE_SIZE);
            else if (step + 1 < runs[0].steps)
                prefetch_refs(runs[0].refs + (step + 1) * LANES, AFFINE_SIZE);
            point_from_affine(&g->f, q, runs[b].refs + step * LANES, 0);
            if (q == &other)
                add_affine(g, points + b, q);
        }
    }
}

static void op_add_runs(const group *g, memory_arena *arena, void *points, bool overwrite,
                        const ref_run *runs, size_t blocks) {
    for (size_t first = 0, tile_size; first < blocks; first += tile_size) {
        tile_size = balanced_chunk_size(blocks - first, MAX_AFFINE_BLOCKS);
        add_tile(g, arena, (point *)points + first, overwrite, runs + first, tile_size);
    }
}

static void op_add_secret(const group *g, void *p, const point_ref *affines, lane_mask negate,
                          bool may_double) {
    point q;
    point_from_affine(&g->f, &q, affines, negate);
    add_point(g, p, &q, true, may_double ? SECRET_AND_MAY_DOUBLE : SECRET);
}

INLINE bool is_affine(const field *f, const point *p) {
    fe one;
    fe_one(f, &one);
    return (fe_limbs_equal(&p->z, &one) | fe_limbs_are_zero(&p->z)) == ALL_LANES;
}

static void op_add(const group *g, void *points, const void *others, size_t blocks, bool subtract) {
    for (size_t b = 0; b < blocks; b++) {
        point q = ((const point *)others)[b];
        if (subtract)
            negate_point(&g->f, &q);
        if (is_affine(&g->f, &q)) /* add_runs leaves the sums of many blocks affine. */
            add_affine(g, (point *)points + b, &q);
        else
            add_point(g, (point *)points + b, &q, false, PUBLIC);
    }
}

static void op_double_n(const group *g, void *points, size_t blocks, unsigned times,
                        const void *twists) {
    while (times--)
        for (size_t b = 0; b < blocks; b++)
            double_point(g, (point *)points + b, twists ? (const fe *)twists + b : nullptr);
}

static void op_normalize(const group *g, memory_arena *arena, void *const *affines,
                         const void *points, size_t blocks) {
    const field *f = &g->f;
    const point *p = points;
    arena_mark mark = arena->top;
    fe *inverses = ARENA_ALLOC(arena, fe, blocks), one;
    size_t *projective = ARENA_ALLOC(arena, size_t, blocks), count = 0;
    fe_one(f, &one);
    for (size_t b = 0; b < blocks; b++) {
        if (is_affine(f, p + b)) {
            store_affine(f, affines + b * LANES, &p[b].x, &p[b].y, fe_limbs_are_zero(&p[b].z));
        } else {
            fe_select(inverses + count, fe_limbs_are_zero(&p[b].z), &one, &p[b].z);
            projective[count++] = b;
        }
    }
    fe_invert_many_var(f, ARENA_ALLOC(arena, fe, count), inverses, count);
    for (size_t i = 0; i < count; i++) {
        size_t b = projective[i];
        fe x, y;
        scale_both(f, &x, &y, p + b, inverses + i);
        store_affine(f, affines + b * LANES, &x, &y, fe_limbs_are_zero(&p[b].z));
    }
    arena_release(arena, mark);
}

static void op_write_identity(const group *g, void *affine) {
    (void)g;
    memset(affine, 0, AFFINE_SIZE);
}

static lane_mask op_is_identity(const group *g, const void *block) {
    (void)g;
    return fe_limbs_are_zero(&((const point *)block)->z);
}

#ifdef FE_QUADRATIC
#include "group/weierstrass/seed_multiple.inc.h"
#define OPTIONAL_GROUP_OPS .multiply_by_minus_seed = op_multiply_by_minus_seed,
#else
#include "group/requests.inc.h"
#if FE_BINARY
#include "group/weierstrass/binary_lifting.inc.h"
#else
#include "group/weierstrass/prime_lifting.inc.h"
#endif

static lane_mask op_has_x(const group *g, const void *block, const word *const *x_values) {
    const point *p = block;
    vec words[FE_WORDS];
    fe x;
    vec_load_transposed(words, (const void *const *)x_values, FE_WORDS);
    fe_from_words(&g->f, &x, words, MONTGOMERY_FORM);
    scale_x(&g->f, &x, &x, &p->z);
    return fe_equal(&g->f, &x, &p->x) & ~fe_limbs_are_zero(&p->z);
}

#define OPTIONAL_GROUP_OPS .lift = op_lift, .from_xy = op_from_xy, .has_x = op_has_x,
#endif

#define GROUP_OPS                                                                                  \
    {.field = FIELD_OPS,                                                                           \
     .coordinates = 3,                                                                             \
     .point_size = sizeof(point),                                                                  \
     .affine_size = AFFINE_SIZE,                                                                   \
     .weierstrass = true,                                                                          \
     .write_identity = op_write_identity,                                                          \
     .add_runs = op_add_runs,                                                                      \
     .add = op_add,                                                                                \
     .double_n = op_double_n,                                                                      \
     .normalize = op_normalize,                                                                    \
     .is_identity = op_is_identity,                                                                \
     .add_secret = op_add_secret,                                                                  \
     .select_entries = op_select_entries,                                                          \
     OPTIONAL_GROUP_OPS}
