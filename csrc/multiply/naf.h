/* Straus's method on one lane, with scalars in width-w non-adjacent form (NAF). Sliding windows
 * need fewer additions and half the table entries of fixed ones, but lanes cannot share them. */
#ifndef BATCHSIG_NAF_H
#define BATCHSIG_NAF_H

#include "multiply/comb.h"
#include "multiply/multiply.h"

/* The multiples of a fixed point P and of 2^half_bits P, for digits that are much wider than those
 * of other points. */
typedef struct {
    const void *affines;
    unsigned half_bits;
    size_t words; /* The word count of a scalar. */
} naf_table;

/* One multiple of a fixed point for each sum. */
typedef struct {
    const naf_table *table;
    const word *const *scalars;
} fixed_terms;

/* Returns true if msm_naf runs on `g`. */
INLINE bool supports_naf(const group *g) {
    return g->lanes == 1 && !g->ops->unsigned_digits && !is_binary(g);
}

/* Builds the table of the first point of `comb`, for scalars of `bits` bits. */
naf_table naf_table_build(const group *g, memory_arena *arena, const comb_set *comb, unsigned bits);

/* Returns true if msm_naf supports these arguments, and is faster than fixed windows. */
bool prefers_naf(const group *g, size_t sum_count, const term_list *lists, size_t list_count);

/* Computes `sum_count` MSMs at `sums`, as msm_straus_per_lane does, and adds the terms `fixed`
 * unless that is nullptr. */
void msm_naf(const group *g, memory_arena *arena, void *sums, size_t sum_count,
             const term_list *lists, size_t list_count, const fixed_terms *fixed);

#endif
