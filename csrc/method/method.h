/* The exact tests and the queue, which all families of verification methods share. Each
 * subdirectory has the header of one family. batchsig.h states how each method changes the verdicts
 * and the queue.
 *
 * A `window` parameter is a window width in bits, or 0 to select the fastest. */
#ifndef BATCHSIG_METHOD_H
#define BATCHSIG_METHOD_H

#include "multiply/multiply.h"
#include "scheme/job.h"

/* One randomizer of `bits` bits for each row of the job. If `values` is nullptr, all are 1. */
typedef struct {
    const word *values;
    unsigned bits;
} randomizer_list;

/* Returns the word count of each randomizer in `z`. */
INLINE size_t randomizer_words(randomizer_list z) { return divide_up(z.bits, 64); }

/* Sets the verdict of rows[i] from u G + v Q, which is in lane i of `points`, for i < count. It may
 * overwrite `points`. */
void check_results(job_state *job, void *points, const uint32_t *rows, size_t count);

/* Sets the verdict of rows[i] from a multiple of u G + v Q - R, which is in lane i of `points`, for
 * i < count. Unless `cofactorless` is set, it multiplies `points` by the cofactor first. */
void check_residues(job_state *job, void *points, const uint32_t *rows, size_t count,
                    bool cofactorless);

/* Verifies each pending row of `job` exactly, with combs for the keys that repeat enough. */
void verify_individually(job_state *job, unsigned window);

/* Verifies each pending row of a serial `job` by the plain algorithm of the papers' baselines. */
void verify_by_textbook(job_state *job, const batchsig_options *options);

/* Sets next = x + n, the next x-coordinate that the same r can stand for. Returns false if it is
 * not below the field's modulus. */
INLINE bool get_next_x_candidate(const job_state *job, word *next, const word *x) {
    size_t words = job->order->words;
    return !words_add(next, x, job->order->modulus, words) &&
           words_less_var(next, job->g->f.modulus, words);
}

/* Replaces the queue of `job` by the rows in `selection`, or by all pending rows if it is nullptr.
 */
void enqueue_rows(job_state *job, const batchsig_selection *selection);

/* Shuffles the queue of `job` secretly, but keeps the rows of each key adjacent, so that different
 * ranges of the queue share few keys. */
void shuffle_queue(job_state *job);

/* Counts one combined check of queue[first, first + count), and makes those rows valid if it
 * `passed`. Returns `passed`. */
bool record_check(job_state *job, size_t first, size_t count, bool passed);

/* Verifies each pending row of `job` by the exact test that suits the job and `options`. */
void verify_pending_rows(job_state *job, const batchsig_options *options);

/* Queues like enqueue_rows, and then removes the rows that the method in `options` cannot verify
 * soundly. Those rows stay pending. Returns the number of rows in `selection`. */
size_t enqueue_for_method(job_state *job, const batchsig_options *options,
                          const batchsig_selection *selection);

/* Returns the number of rows from which combs for `key_count` keys cost less than doublings for
 * each row. batchsig_min_comb_rows documents the parameters, and exports this to the planner. */
INLINE size_t min_comb_rows(size_t key_count, size_t lanes, bool koblitz, bool halves_doublings) {
    size_t rows_per_key = koblitz ? 12 : halves_doublings ? 8 : 4;
    size_t idle_lanes = round_up(key_count, lanes) - key_count;
    /* The doublings that build a comb take as long in an idle lane as in a used one. */
    return key_count * rows_per_key + 3 * idle_lanes / 2;
}

#endif
