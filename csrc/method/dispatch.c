/* Selects the exact test and the queue filter that apply to a job. */
#include "method/ecdsa/ecdsa.h"
#include "method/ecdsa/x_only.h"
#include "method/mint/mint.h"
#include "method/subgroup/subgroup.h"

void verify_pending_rows(job_state *job, const batchsig_options *options) {
    if (job->mint_keys)
        verify_tokens(job);
    else if (options->method == BATCHSIG_METHOD_TEXTBOOK)
        verify_by_textbook(job, options);
    else
        verify_individually(job, options->window);
}

size_t enqueue_for_method(job_state *job, const batchsig_options *options,
                          const batchsig_selection *selection) {
    enqueue_rows(job, selection);
    size_t selected = job->counters.queued;
    if (job->scheme->cofactorless)
        filter_torsion_free(job);
    else if (options->method == BATCHSIG_METHOD_TWO_PASS)
        find_candidate_signs(job, options->group_size, options->window);
    else if (job->r)
        filter_on_curve(job);
    return selected;
}
