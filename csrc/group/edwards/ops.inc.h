/* The group_ops of -x^2 + y^2 = 1 + d x^2 y^2 over GF(2^255 - 19), in extended coordinates (Hisil,
 * Wong, Carter and Dawson, ePrint 2008/522). The formulas are complete, so no lane needs a branch.
 * This file defines GROUP_OPS.
 *
 * A point's coordinates are loose and within [1], in the terms of field/fe.h. Costs count
 * multiplications (M) and squarings (S). */
#include "field/fe.h"
#include "group/refs.inc.h"

#include "group/requests.inc.h"

typedef struct {
    fe x, y, z, t;
} point;

/* An affine holds these three values as tight limbs. Storing halves saves the doubling of Z in each
 * addition. */
typedef struct {
    fe half_sum, half_difference, dxy; /* These are (y + x)/2, (y - x)/2 and d x y. */
} addend;

enum {
    /* The transposing loads and stores move this many words at a time. */
    WORDS_PER_MOVE = LANES > 4 ? 4 : 2,
    AFFINE_WORDS = (3 * FE_LIMBS + WORDS_PER_MOVE - 1) / WORDS_PER_MOVE * WORDS_PER_MOVE,
    AFFINE_SIZE = (AFFINE_WORDS + 7) / 8 * CACHE_LINE,
};

/* Loads the addend `q` from `refs`, except for the sign of dxy. Returns the lanes in which dxy must
 * be negated. `also_negate` marks lanes to negate in addition to the NEGATED references. */
INLINE lane_mask addend_load(addend *q, const point_ref refs[LANES], lane_mask also_negate) {
    vec columns[AFFINE_WORDS];
    lane_mask negated = load_refs(columns, refs, AFFINE_WORDS) ^ also_negate;
    EACH_LIMB(i) {
        q->half_sum.limb[i] = vec_select(negated, columns[FE_LIMBS + i], columns[i]);
        q->half_difference.limb[i] = vec_select(negated, columns[i], columns[FE_LIMBS + i]);
        q->dxy.limb[i] = columns[2 * FE_LIMBS + i];
    }
    fe_set_tight(&q->half_sum, 1);
    fe_set_tight(&q->half_difference, 1);
    fe_set_tight(&q->dxy, 1);
    return negated;
}

/* Stores the points (2 scale x, 2 scale y) in `affines`. `unscaled_dxy` is their d x y divided by 2
 * scale. `scale` is tight, or nullptr for 1/2. */
NOINLINE void addend_store(const field *f, void *const affines[LANES], const fe *x, const fe *y,
                           const fe *unscaled_dxy, const fe *scale) {
    vec columns[AFFINE_WORDS];
    fe parts[3];
    fe_add(f, parts, y, x);
    fe_sub(f, parts + 1, y, x, 1);
    parts[2] = *unscaled_dxy;
    columns[AFFINE_WORDS - 1] = vec_set(0);
    UNROLL for (size_t part = 0; part < 3; part++) {
        if (scale) {
            fe_factor(f, parts + part);
            fe_mul(f, parts + part, parts + part, scale);
        } else {
            fe_half(f, parts + part, parts + part);
        }
        fe_carry(f, parts + part);
        EACH_LIMB(i) {
            columns[part * FE_LIMBS + i] = parts[part].limb[i];
        }
    }
    vec_store_transposed(affines, columns, AFFINE_WORDS);
}

/* Sets r = (e/g, h/w). It computes T only if `with_t` is set. */
INLINE void point_from_fractions(const field *f, point *r, fe *e, fe *g, fe *h, fe *w,
                                 bool with_t) {
    fe_factor(f, e);
    fe_factor(f, h);
    fe_factor(f, w);
    fe_factor(f, g);
    fe_mul(f, &r->x, e, w);
    fe_mul(f, &r->y, h, g);
    if (with_t)
        fe_mul(f, &r->t, e, h);
    fe_mul(f, &r->z, g, w);
}

/* Finishes the addition of section 3.1 from its A, B, C and D. C is negated in the lanes
 * `negated`. */
INLINE void finish_addition(const field *f, point *r, const fe *a, const fe *b, const fe *c,
                            const fe *d, lane_mask negated) {
    fe e, h, plus, minus, g, w;
    fe_sub(f, &e, b, a, 1);
    fe_add(f, &h, b, a);
    fe_add(f, &plus, d, c);
    fe_sub(f, &minus, d, c, 1);
    fe_select(&g, negated, &minus, &plus);
    fe_select(&w, negated, &plus, &minus);
    point_from_fractions(f, r, &e, &g, &h, &w, true);
}

/* Sets p += refs, with the lanes `negate` negated. It costs 7M. */
NOINLINE void add_affine(const field *f, point *p, const point_ref refs[LANES], lane_mask negate) {
    addend q;
    fe a, b, c = p->t;
    lane_mask negated = addend_load(&q, refs, negate);
    fe_sub(f, &a, &p->y, &p->x, 1);
    fe_add(f, &b, &p->y, &p->x);
    fe_factor(f, &a);
    fe_factor(f, &b);
    fe_factor(f, &c);
    fe_mul(f, &a, &a, &q.half_difference);
    fe_mul(f, &b, &b, &q.half_sum);
    fe_mul(f, &c, &c, &q.dxy);
    finish_addition(f, p, &a, &b, &c, &p->z, negated);
}

INLINE void point_from_affine(const field *f, point *p, const point_ref refs[LANES]) {
    addend q;
    addend_load(&q, refs, 0);
    fe_sub(f, &p->x, &q.half_sum, &q.half_difference, 1);
    fe_add(f, &p->y, &q.half_sum, &q.half_difference);
    fe_carry(f, &p->x);
    fe_carry(f, &p->y);
    fe_one(f, &p->z);
    fe_mul(f, &p->t, &p->x, &p->y);
}

static void op_add_runs(const group *g, memory_arena *arena, void *points, bool overwrite,
                        const ref_run *runs, size_t blocks) {
    (void)arena;
    /* Blocks are interleaved, so that their instructions overlap, and the prefetch of a block's
     * next affines has time to complete. */
    enum { INTERLEAVED_BLOCKS = 2 };
    for (size_t first = 0; first < blocks; first += INTERLEAVED_BLOCKS) {
        size_t end = min_size(first + INTERLEAVED_BLOCKS, blocks);
        for (size_t step = 0; step < runs[first].steps; step++) {
            for (size_t b = first; b < end && step < runs[b].steps; b++) {
                const point_ref *refs = runs[b].refs + step * LANES;
                if (step + 1 < runs[b].steps)
                    prefetch_refs(refs + LANES, AFFINE_SIZE);
                else if (b + INTERLEAVED_BLOCKS < blocks)
                    prefetch_refs(runs[b + INTERLEAVED_BLOCKS].refs, AFFINE_SIZE);
                if (overwrite && !step)
                    point_from_affine(&g->f, (point *)points + b, refs);
                else
                    add_affine(&g->f, (point *)points + b, refs, 0);
            }
        }
    }
}

static void op_add_secret(const group *g, void *p, const point_ref *affines, lane_mask negate,
                          bool may_double) {
    (void)may_double;
    add_affine(&g->f, p, affines, negate);
}

/* Sets r = a b, for loose operands. */
NOINLINE void multiply_loose(const field *f, fe *r, const fe *a, const fe *b) {
    fe x = *a, y = *b;
    fe_factor(f, &x);
    fe_factor(f, &y);
    fe_mul(f, r, &x, &y);
}

/* Each addition costs 9M. */
static void op_add(const group *g, void *points, const void *others, size_t blocks, bool subtract) {
    const field *f = &g->f;
    for (size_t i = 0; i < blocks; i++) {
        point *p = (point *)points + i;
        const point *q = (const point *)others + i;
        fe a, b, c, d, sum, difference;
        fe_sub(f, &a, &p->y, &p->x, 1);
        fe_add(f, &b, &p->y, &p->x);
        fe_sub(f, &difference, &q->y, &q->x, 1);
        fe_add(f, &sum, &q->y, &q->x);
        fe_add(f, &d, &q->z, &q->z);
        multiply_loose(f, &c, &q->t, CONSTANT(g, EDWARDS_TWICE_D));
        multiply_loose(f, &a, &a, subtract ? &sum : &difference);
        multiply_loose(f, &b, &b, subtract ? &difference : &sum);
        multiply_loose(f, &c, &c, &p->t);
        multiply_loose(f, &d, &d, &p->z);
        finish_addition(f, p, &a, &b, &c, &d, subtract ? ALL_LANES : 0);
    }
}

/* Doubles `p` by section 3.3, with the numerator and denominator of both fractions negated. It
 * costs 3M + 4S, plus 1M for T, which only an addition needs. */
INLINE void double_point(const field *f, point *p, bool with_t) {
    fe xx = p->x, yy = p->y, zz = p->z, e, g, h, w;
    fe_add(f, &e, &xx, &yy);
    fe_factor(f, &xx);
    fe_factor(f, &yy);
    fe_factor(f, &e);
    fe_factor(f, &zz);
    fe_square(f, &xx, &xx);
    fe_square(f, &yy, &yy);
    fe_square(f, &e, &e);
    fe_square(f, &zz, &zz);
    fe_add(f, &h, &xx, &yy);
    fe_sub(f, &g, &xx, &yy, 1);
    fe_sub(f, &e, &h, &e, 1);
    fe_add(f, &w, &zz, &zz);
    fe_add(f, &w, &w, &g);
    point_from_fractions(f, p, &e, &g, &h, &w, with_t);
}

static void op_double_n(const group *g, void *points, size_t blocks, unsigned times,
                        const void *twists) {
    (void)twists;
    while (times--)
        for (size_t b = 0; b < blocks; b++)
            double_point(&g->f, (point *)points + b, !times);
}

static void op_normalize(const group *g, memory_arena *arena, void *const *affines,
                         const void *points, size_t blocks) {
    const field *f = &g->f;
    const point *p = points;
    arena_mark mark = arena->top;
    fe *scales = ARENA_ALLOC(arena, fe, blocks), dxy;
    for (size_t b = 0; b < blocks; b++) {
        fe_add(f, scales + b, &p[b].z, &p[b].z);
        fe_carry(f, scales + b);
    }
    fe_invert_many_var(f, ARENA_ALLOC(arena, fe, blocks), scales, blocks);
    for (size_t b = 0; b < blocks; b++) {
        multiply_loose(f, &dxy, &p[b].t, CONSTANT(g, EDWARDS_TWICE_D));
        addend_store(f, affines + b * LANES, &p[b].x, &p[b].y, &dxy, scales + b);
    }
    arena_release(arena, mark);
}

/* Stores the tight point (x, y) in `affines` in the lanes `valid`, and the identity in the
 * others. */
NOINLINE void store_xy(const group *g, void *const affines[LANES], fe *x, fe *y, lane_mask valid) {
    const field *f = &g->f;
    fe other;
    fe_zero(&other);
    fe_select(x, valid, x, &other);
    fe_one(f, &other);
    fe_select(y, valid, y, &other);
    fe_product(f, &other, x, y);
    fe_product(f, &other, &other, CONSTANT(g, EDWARDS_TWICE_D));
    addend_store(f, affines, x, y, &other, nullptr);
}

static void op_write_identity(const group *g, void *affine) {
    void *affines[LANES];
    fe x, y;
    EACH_LANE(lane) {
        affines[lane] = affine;
    }
    fe_zero(&x);
    fe_zero(&y);
    store_xy(g, affines, &x, &y, 0);
}

/* Computes `u` and `v` such that x^2 = u/v for the point with the given `y`. */
NOINLINE void compute_x_squared(const group *g, fe *u, fe *v, const fe *y) {
    const field *f = &g->f;
    fe one;
    fe_one(f, &one);
    fe_product(f, u, y, y);
    fe_product(f, v, u, CONSTANT(g, EDWARDS_D));
    fe_sub(f, u, u, &one, 1);
    fe_add(f, v, v, &one);
    fe_carry(f, u);
    fe_carry(f, v);
}

/* Sets roots = sqrt(u/v) for up to POW_BLOCKS tight blocks, and marks the lanes that have a root in
 * `valid`. For x = u (u v)^((p - 5)/8), v x^2 is u times a fourth root of unity, which is +-1 if
 * and only if u/v is a square. */
NOINLINE void sqrt_ratio(const group *g, fe *roots, lane_mask *valid, const fe *u, const fe *v,
                         size_t blocks) {
    const field *f = &g->f;
    for (size_t b = 0; b < blocks; b++)
        fe_product(f, roots + b, u + b, v + b);
    fe_pow(f, roots, roots, blocks, g->params->sqrt_exponent);
    for (size_t b = 0; b < blocks; b++) {
        fe check, times_i;
        fe_product(f, roots + b, roots + b, u + b);
        fe_product(f, &check, roots + b, v + b);
        fe_product(f, &times_i, roots + b, CONSTANT(g, EDWARDS_ROOT_OF_MINUS_ONE));
        fe_product(f, &check, &check, roots + b);
        lane_mask direct = fe_equal(f, &check, u + b);
        fe_add(f, &check, &check, u + b);
        valid[b] = direct | fe_is_zero(f, &check);
        fe_select(roots + b, direct, roots + b, &times_i);
    }
}

static void op_lift(const group *g, point_request *requests, size_t count) {
    for (size_t first = 0; first < count; first += POW_BLOCKS * LANES) {
        size_t blocks = min_size(divide_up(count - first, LANES), POW_BLOCKS);
        fe x[POW_BLOCKS], y[POW_BLOCKS], u[POW_BLOCKS], v[POW_BLOCKS];
        lane_mask valid[POW_BLOCKS];
        for (size_t b = 0, offset = first; b < blocks; b++, offset += LANES) {
            load_coordinate(&g->f, y + b, requests + offset, count - offset, 0);
            compute_x_squared(g, u + b, v + b, y + b);
        }
        sqrt_ratio(g, x, valid, u, v, blocks);
        for (size_t b = 0, offset = first; b < blocks; b++, offset += LANES) {
            void *affines[LANES];
            fix_parity(&g->f, x + b, requests + offset, count - offset);
            set_request_results(affines, requests + offset, count - offset, valid[b]);
            store_xy(g, affines, x + b, y + b, valid[b]);
        }
    }
}

static void op_from_xy(const group *g, point_request *requests, size_t count) {
    const field *f = &g->f;
    for (size_t offset = 0; offset < count; offset += LANES) {
        fe x, y, u, v;
        void *affines[LANES];
        load_coordinate(f, &x, requests + offset, count - offset, COORDINATE_X);
        load_coordinate(f, &y, requests + offset, count - offset, COORDINATE_Y);
        compute_x_squared(g, &u, &v, &y);
        fe_product(f, &v, &v, &x);
        fe_product(f, &v, &v, &x);
        lane_mask valid = fe_equal(f, &u, &v);
        set_request_results(affines, requests + offset, count - offset, valid);
        store_xy(g, affines, &x, &y, valid);
    }
}

static lane_mask op_is_identity(const group *g, const void *block) {
    const point *p = block;
    return fe_is_zero(&g->f, &p->x) & fe_equal(&g->f, &p->y, &p->z);
}

#include "group/edwards/subgroup.inc.h"

#define GROUP_OPS                                                                                  \
    {                                                                                              \
        .field = FIELD_OPS,                                                                        \
        .coordinates = 4,                                                                          \
        .point_size = sizeof(point),                                                               \
        .affine_size = AFFINE_SIZE,                                                                \
        .write_identity = op_write_identity,                                                       \
        .lift = op_lift,                                                                           \
        .from_xy = op_from_xy,                                                                     \
        .add_runs = op_add_runs,                                                                   \
        .add = op_add,                                                                             \
        .double_n = op_double_n,                                                                   \
        .normalize = op_normalize,                                                                 \
        .is_identity = op_is_identity,                                                             \
        .in_subgroup = op_in_subgroup,                                                             \
        .add_secret = op_add_secret,                                                               \
        .select_entries = op_select_entries,                                                       \
    }
