/* Multi-scalar multiplication (MSM), the sum of scalar multiples of points, in variable time. */
#ifndef BATCHSIG_MULTIPLY_H
#define BATCHSIG_MULTIPLY_H

#include "multiply/tables.h"

typedef struct {
    const point_ref *points;
    const word *scalars; /* Each scalar has `words` words, and is below 2^bits. */
    size_t words;
    unsigned bits;
    size_t count;
    /* In a split list, the scalar of term i is scalars[i] + lambda lambda_scalars[i], or their
     * difference if lambda_negated[i] is set. Lists that are summed together must be all split or
     * all plain. */
    const word *lambda_scalars;
    const bool *lambda_negated;
    /* If set, Straus's method expands the scalars in powers of tau. Such a list must be summed
     * alone. */
    bool tau_adic;
    /* If set, it has the multiples of each point for the width that is passed to
     * msm_straus_per_lane or msm_separately. Other functions do not support it. */
    const void *tables;
} term_list;

/* Returns a plain (unsplit) list of the `count` terms scalars[i] points[i]. */
INLINE term_list make_term_list(const point_ref *points, const word *scalars, size_t words,
                                unsigned bits, size_t count) {
    return (term_list){points, scalars, words, bits, count, nullptr, nullptr, false, nullptr};
}

/* Returns the maximum number of terms of `lists` in one of `sum_count` sums. */
INLINE size_t count_terms(const term_list *lists, size_t list_count, size_t sum_count) {
    size_t term_count = 0;
    for (size_t l = 0; l < list_count; l++)
        term_count += divide_up(lists[l].count, sum_count);
    return term_count;
}

/* Returns the terms of `list` with scalars of half the length, if the curve has an endomorphism
 * (Gallant, Lambert and Vanstone). On a Koblitz curve, it sets `tau_adic` instead. The scalars must
 * have as many words as the order. */
term_list split_terms(const group *g, memory_arena *arena, term_list list);

/* Converts a split `list` to a plain list with twice the points. A plain list is returned as it
 * is. */
term_list flatten_split_terms(const group *g, memory_arena *arena, term_list list);

/* Sets `sum` to the sum of the terms of both `lists`. The first list has the longer scalars, and is
 * not empty. `width` is the window width, or 0 to select the fastest. */
typedef void msm_algorithm(const group *g, memory_arena *arena, serial_point *sum,
                           const term_list lists[2], unsigned width);

msm_algorithm msm_straus, msm_pippenger, msm_bos_coster, msm_bos_coster_standard_heap;

/* Returns `width`, or the default of Straus's method if that is 0. A table entry costs two
 * additions on an Edwards curve, but at most one where additions are affine, which favours a wider
 * window. */
INLINE unsigned choose_straus_width(const group *g, unsigned width) {
    return width ? width : g->ops->weierstrass ? 5 : 4;
}

/* Computes one MSM in each lane of `blocks` point blocks at `sums`. The terms of each of `lists`
 * are distributed round-robin over the lanes, and lists with longer scalars must come first.
 * `twists` is as for group_ops.double_n, and requires one term per lane. If `width` is 0, it may
 * use msm_naf instead of fixed windows. */
void msm_straus_per_lane(const group *g, memory_arena *arena, void *sums, size_t blocks,
                         const term_list *lists, size_t list_count, unsigned width,
                         const void *twists);

/* Computes the MSMs of msm_straus_per_lane for one plain `list`, but shares neither doublings nor
 * inversions between the terms of a lane or between blocks. Every lane has the same number of
 * terms, and `width` is not 0. Unless `overwrite` is set, the results are added to `sums`. */
void msm_separately(const group *g, memory_arena *arena, void *sums, bool overwrite, size_t blocks,
                    const term_list *list, unsigned width);

/* Computes one MSM in each lane of the lower half of the block `sums`, and leaves arbitrary points
 * in the upper half. `list` has two terms for each MSM, or one if it is split. They get a lane
 * each, which halves the additions of a block that would be half idle. */
void msm_straus_per_lane_pair(const group *g, memory_arena *arena, void *sums, term_list list,
                              unsigned width);

/* Runs Montgomery's ladder on `blocks` field blocks, with one scalar of `bits` bits per lane. On
 * entry `x` is x(P), and on return x / denominator is x(scalar P). The `denominator` is 0 for the
 * point at infinity. */
void montgomery_ladder(const group *g, memory_arena *arena, void *x, void *denominator,
                       const word *scalars, unsigned bits, size_t blocks);

/* Sets target += factor * point on one lane, by double-and-add. `factor` has `words` words, and is
 * not 0. */
void add_multiple(const group *g, void *target, const void *point, const word *factor,
                  size_t words);

/* Runs the first step of Pippenger's method on `lists`. Returns lists[0].bits + 1 points, whose sum
 * with the weights 1, 2, 4, ... is the MSM. With unsigned digits, point i is the sum of the points
 * whose scalars have bit i set. */
const point_ref *compute_bit_sums(const group *g, memory_arena *arena, const term_list lists[2],
                                  unsigned width);

/* Runs the second step: it sets `sum` to the sum of 2^i bit_sums[i], for i < bits. */
void sum_powers_of_two(const group *g, memory_arena *arena, serial_point *sum,
                       const point_ref *bit_sums, size_t bits);

/* Sets `sum` to the sum of 2^(i shift) times lane i of the point `block`. */
void sum_lanes(const group *g, serial_point *sum, const void *block, unsigned shift);

#endif
