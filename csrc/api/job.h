/* The helpers that the entry points for jobs share. */
#ifndef BATCHSIG_API_JOB_H
#define BATCHSIG_API_JOB_H

#include "base/rounding.h"
#include "scheme/job.h"

/* Returns the SIMD group of `context` with its generator's comb, or nullptr if memory ran out. The
 * first call builds the comb, which takes longer than all the rest of a context, and which signing
 * and single verifications never use. Calls may be concurrent. */
const group_context *get_simd_group(const batchsig_context *context);

/* Opens a job that decodes only the values [first, first + count) of `keys`, and writes their
 * `error_codes`. Returns nullptr if memory ran out. The hash table of keys is not seeded, so
 * `count` should be small. */
job_state *open_key_job(const batchsig_scheme *scheme, uint8_t *error_codes,
                        const batchsig_column *keys, size_t first, size_t count);

/* Declares the variable `job` for `handle`, and makes the enclosing entry point return
 * BATCHSIG_NO_MEMORY if a later allocation in the job's arena fails. */
#define ENTER_JOB(handle)                                                                          \
    ROUND_TO_NEAREST;                                                                              \
    job_state *job = (job_state *)handle;                                                          \
    if (setjmp(job->arena.out_of_memory))                                                          \
    return BATCHSIG_NO_MEMORY

#endif
