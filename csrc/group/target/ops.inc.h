/* The group_ops of a pairing's target group GT. This file defines TARGET_OPS.
 *
 * Addition is multiplication, and works on all of Fp12. Negation is conjugation. Doubling is
 * correct only in the cyclotomic subgroup. */
#include "field/extension/fp12.inc.h"

#include "group/target/miller.inc.h"

#include "group/target/miller_affine.inc.h"
#include "group/target/seed_power.inc.h"

static void gt_load(const field *f, fp12 *r, const point_ref refs[LANES], lane_mask negate) {
    for (size_t k = 0; k < 6; k++) {
        point_ref shifted[LANES];
        vec words[FE_WORDS];
        EACH_LANE(lane) {
            shifted[lane] = refs[lane] + k * FE_WORDS * sizeof(word);
        }
        lane_mask negated = load_refs(words, shifted, FE_WORDS);
        fe_unpack(r->coefficient + k, words, 1);
        negate ^= k ? 0 : negated;
    }
    fp12_conjugate(f, r, negate);
}

static void gt_normalize(const group *g, memory_arena *arena, void *const *affines,
                         const void *points, size_t blocks) {
    (void)arena;
    for (size_t i = 0; i < 6 * blocks; i++) {
        void *shifted[LANES];
        vec words[FE_WORDS];
        fe value = ((const fe *)points)[i];
        EACH_LANE(lane) {
            shifted[lane] = (word *)affines[i / 6 * LANES + lane] + i % 6 * FE_WORDS;
        }
        fe_canonical_from_tight(&g->f, &value);
        fe_pack(words, &value);
        vec_store_transposed(shifted, words, FE_WORDS);
    }
}

static void gt_write_identity(const group *g, void *affine) {
    fp12 one;
    void *affines[LANES];
    EACH_LANE(lane) {
        affines[lane] = affine;
    }
    fp12_one(&g->f, &one);
    gt_normalize(g, nullptr, affines, &one, 1);
}

static void gt_add_secret(const group *g, void *point, const point_ref *affines, lane_mask negate,
                          bool may_double) {
    (void)may_double;
    fp12 factor;
    gt_load(&g->f, &factor, affines, negate);
    fp12_mul(&g->f, point, point, &factor);
}

static void gt_add_runs(const group *g, memory_arena *arena, void *points, bool overwrite,
                        const ref_run *runs, size_t blocks) {
    (void)arena;
    for (size_t b = 0; b < blocks; b++) {
        if (overwrite)
            gt_load(&g->f, (fp12 *)points + b, runs[b].refs, 0);
        for (size_t step = overwrite; step < runs[b].steps; step++)
            gt_add_secret(g, (fp12 *)points + b, runs[b].refs + step * LANES, 0, true);
    }
}

static void gt_add(const group *g, void *points, const void *others, size_t blocks, bool subtract) {
    for (size_t b = 0; b < blocks; b++) {
        fp12 factor = ((const fp12 *)others)[b];
        if (subtract)
            fp12_conjugate(&g->f, &factor, ALL_LANES);
        fp12_mul(&g->f, (fp12 *)points + b, (fp12 *)points + b, &factor);
    }
}

static void gt_double_n(const group *g, void *points, size_t blocks, unsigned times,
                        const void *twists) {
    (void)twists;
    for (size_t b = 0; b < blocks; b++)
        for (unsigned i = 0; i < times; i++)
            cyclotomic_square(&g->f, (fp12 *)points + b);
}

static lane_mask gt_is_identity(const group *g, const void *point) {
    const fe *coefficients = point;
    fe difference;
    fe_one(&g->f, &difference);
    fe_sub(&g->f, &difference, coefficients, &difference, 2);
    lane_mask is_one = fe_is_zero(&g->f, &difference);
    for (size_t k = 1; k < 6; k++)
        is_one &= fe_is_zero(&g->f, coefficients + k);
    return is_one;
}

/* `product` points to two buffers that alternate, because fp12_mul_by_line cannot work in place. */
static void gt_accumulate(const field *f, void *product, fe line[3], lane_mask idle) {
    fp12 **buffers = product, *value = buffers[0];
    if (!line) {
        fp12_square(f, value, value);
        return;
    }
    for (size_t i = 0; i < 3 && idle; i++) {
        fe constant;
        if (i)
            fe_zero(&constant);
        else
            fe_one(f, &constant);
        fe_select(line + i, idle, &constant, line + i);
    }
    fp12_mul_by_line(f, buffers[1], value, line);
    buffers[0] = buffers[1];
    buffers[1] = value;
}

static void gt_miller(const group *g, memory_arena *arena, void *result, const point_ref *g1_refs,
                      const point_ref *g2_refs, size_t steps) {
    fp12 both[2], *buffers[] = {both, both + 1};
    fp12_one(&g->f, both);
    if (steps >= MIN_AFFINE_MILLER_STEPS)
        miller_loop_affine(&g->f, arena, buffers, g1_refs, g2_refs, steps);
    else
        miller_loop(&g->f, arena, gt_accumulate, buffers, g1_refs, g2_refs, steps);
    fp12_conjugate(&g->f, buffers[0], ALL_LANES);
    *(fp12 *)result = *buffers[0];
}

#if LANES == 4
#include "group/target/miller_ranges.inc.h"
#else
#define gt_miller_by_ranges nullptr
#endif

#define TARGET_OPS                                                                                 \
    {                                                                                              \
        .field = FIELD_OPS,                                                                        \
        .coordinates = 6,                                                                          \
        .point_size = sizeof(fp12),                                                                \
        .affine_size = 6 * FE_WORDS * sizeof(word),                                                \
        .write_identity = gt_write_identity,                                                       \
        .add_runs = gt_add_runs,                                                                   \
        .add = gt_add,                                                                             \
        .double_n = gt_double_n,                                                                   \
        .normalize = gt_normalize,                                                                 \
        .is_identity = gt_is_identity,                                                             \
        .add_secret = gt_add_secret,                                                               \
        .select_entries = op_select_entries,                                                       \
        .multiply_by_minus_seed = gt_multiply_by_minus_seed,                                       \
        .miller_by_ranges = gt_miller_by_ranges,                                                   \
        .miller = gt_miller,                                                                       \
    }
