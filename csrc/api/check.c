/* The entry points that run a verification method on a job. batchsig.h documents them. */
#include "api/job.h"
#include "method/ecdsa/ecdsa.h"
#include "method/glv/glv.h"
#include "method/karati/karati.h"
#include "method/mint/mint.h"
#include "method/msm/msm.h"
#include "method/subgroup/subgroup.h"

static_assert(sizeof(serial_point) == BATCHSIG_RESIDUE_WORDS * sizeof(word),
              "a residue is a point");

int batchsig_verify_each(batchsig_job *handle, const batchsig_options *options) {
    ENTER_JOB(handle);
    verify_pending_rows(job, options);
    return 0;
}

int batchsig_recover_keys(batchsig_job *handle, uint8_t *keys) {
    ENTER_JOB(handle);
    recover_keys(job, keys);
    return 0;
}

int batchsig_enqueue_rows(batchsig_job *handle, const batchsig_options *options,
                          const batchsig_selection *selection) {
    ENTER_JOB(handle);
    return (int)enqueue_for_method(job, options, selection);
}

uint32_t *batchsig_get_queue(batchsig_job *handle) { return ((job_state *)handle)->queue; }

const uint32_t *batchsig_get_key_indices(const batchsig_job *handle) {
    return ((const job_state *)handle)->key_indices;
}

int batchsig_check_subgroup(batchsig_job *handle, const uint8_t *randomizers, unsigned bits) {
    ENTER_JOB(handle);
    filter_subgroup_members(job, (randomizer_list){(const word *)randomizers, bits});
    return 0;
}

int batchsig_verify_queue(batchsig_job *handle, const batchsig_options *options) {
    ENTER_JOB(handle);
    verify_queue_jointly(job, options);
    return 0;
}

int batchsig_check_sum(batchsig_job *handle, const batchsig_options *options, size_t first,
                       size_t count, const uint8_t *randomizers, unsigned bits, uint64_t *residue) {
    ENTER_JOB(handle);
    return check_sum(job, residue, options, first, count,
                     (randomizer_list){(const word *)randomizers, bits});
}

int batchsig_check_difference(batchsig_job *handle, size_t first, size_t count,
                              const uint64_t *parent_residue, const uint64_t *sibling_residue,
                              uint64_t *residue) {
    ENTER_JOB(handle);
    return check_difference(job, residue, first, count, parent_residue, sibling_residue);
}

int batchsig_check_subbatches(batchsig_job *handle, const batchsig_options *options,
                              const uint8_t *randomizers, unsigned bits) {
    ENTER_JOB(handle);
    check_subbatches(job, options, (randomizer_list){(const word *)randomizers, bits});
    return 0;
}

int batchsig_check_mint_sum(batchsig_job *handle, const batchsig_options *options, size_t first,
                            size_t count, const uint8_t *randomizers, unsigned bits,
                            uint64_t *residue) {
    ENTER_JOB(handle);
    return check_token_sum(job, residue, options, first, count,
                           (randomizer_list){(const word *)randomizers, bits});
}

int batchsig_check_mint_difference(batchsig_job *handle, size_t first, size_t count,
                                   const uint64_t *parent_residue, const uint64_t *sibling_residue,
                                   uint64_t *residue) {
    ENTER_JOB(handle);
    return check_token_difference(job, residue, first, count, parent_residue, sibling_residue);
}

size_t batchsig_min_comb_rows(size_t key_count, size_t lanes, bool koblitz, bool halves_doublings) {
    return min_comb_rows(key_count, lanes, koblitz, halves_doublings);
}
