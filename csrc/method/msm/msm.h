/* Multi-scalar multiplications (MSMs) over the relations of a job. The residue of a row is u G + v
 * Q - R, which is zero if the row is valid. The residue of several rows is the sum of their
 * residues, each multiplied by its randomizer z. */
#ifndef BATCHSIG_METHOD_MSM_MSM_H
#define BATCHSIG_METHOD_MSM_MSM_H

#include "method/method.h"

/* `width` subbatches of `size` members, with one subbatch in each lane. Member k of subbatch i is
 * member_rows[k * width + i], which is a row or NO_INDEX. */
typedef struct {
    const uint32_t *member_rows;
    size_t size, width;
} subbatch_table;

/* Sets lane i of `points` to the sum of z (u G + v Q) over the members of subbatch i. Member 0 has
 * the randomizer 1. subbatches.width is a multiple of the lane count. It may be half of that count
 * for single rows on a GLV curve, without their nonces. If `subtract_nonces` is set, each z R is
 * subtracted, and no member may be NO_INDEX. */
void sum_subbatches(job_state *job, void *points, subbatch_table subbatches, randomizer_list z,
                    bool subtract_nonces, unsigned window);

/* Computes the sums of sum_subbatches as Karati et al. do: each scalar multiplication is separate,
 * and G has no precomputed table. subbatches.width is a multiple of the lane count. */
void sum_subbatches_separately(job_state *job, void *points, subbatch_table subbatches,
                               randomizer_list z, bool subtract_nonces, unsigned window);

/* Sets lane i of `points` to the residue of rows[i], times a factor that is not 0 mod the order.
 * The factor halves the doublings (Antipa et al., "Accelerated verification of ECDSA signatures").
 * `count` is a multiple of the lane count or half of it, and a row may be NO_INDEX. */
void compute_scaled_residues(job_state *job, void *points, const uint32_t *rows, size_t count,
                             unsigned window);

/* Sets `sum` to the residue of `count` `rows` with the randomizers `z`, computed by `algorithm`. */
void compute_residue(job_state *job, serial_point *sum, msm_algorithm *algorithm, unsigned window,
                     const uint32_t *rows, size_t count, randomizer_list z);

/* Returns the terms -z R of `count` `rows`. If `split` is set, the halves l0 and l1 of each random
 * value give z = l0 + l1 lambda. Distinct values give distinct z, because a collision would need
 * the order to divide a norm below 3 * 2^z.bits. */
term_list build_nonce_terms(job_state *job, const uint32_t *rows, size_t count, randomizer_list z,
                            bool split);

/* Returns the terms z v Q of `rows`, with equal keys merged, where z is the scalar of the matching
 * term of `nonces`. The scalar of G is stored immediately before the first scalar of the result. */
term_list build_key_terms(job_state *job, const uint32_t *rows, const term_list *nonces);

/* Adds to `sum` the multiple of G that belongs to `keys`, a result of build_key_terms. */
void add_generator_term(job_state *job, serial_point *sum, const term_list *keys);

/* Computes `sum` like compute_residue, by the method ISET, SIT or SCT in `options`. */
void compute_residue_sparse(job_state *job, serial_point *sum, const batchsig_options *options,
                            const uint32_t *rows, size_t count, randomizer_list z);

/* Returns the algorithm for the method STRAUS, PIPPENGER or BOS_COSTER in `options`. */
msm_algorithm *choose_msm(const batchsig_options *options);

/* Writes the `residue` of queue[first, first + count) with the randomizers `z`, by the method in
 * `options`. If it is zero, the rows become valid and the result is true. */
bool check_sum(job_state *job, void *residue, const batchsig_options *options, size_t first,
               size_t count, randomizer_list z);

/* Runs the same check as check_sum, with residue = parent_residue - sibling_residue. */
bool check_difference(job_state *job, void *residue, size_t first, size_t count,
                      const void *parent_residue, const void *sibling_residue);

#endif
