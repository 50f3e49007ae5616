/* Maintains the queue, which lists the rows that wait for a combined check. */
#include "method/method.h"

/* Returns a number in [0, 1) by the mixing function of SplitMix64 (Steele, Lea and Flood). */
static double compute_priority(word seed, word index) {
    word x = seed + index * 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return (double)(int64_t)(x >> 11) * 0x1p-53;
}

static bool is_selected(const job_state *job, const batchsig_selection *selection, uint32_t row) {
    uint32_t key = job->key_indices[row];
    double priority = compute_priority(job->seed.table[0], selection->by_key ? key : row);
    return selection->start <= priority && priority < selection->end &&
           (!selection->max_key_uses || job->counters.key_uses[key] <= selection->max_key_uses);
}

void enqueue_rows(job_state *job, const batchsig_selection *selection) {
    const uint32_t *rows = selection ? selection->rows : nullptr;
    size_t count = rows ? selection->count : job->count, queued = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = job->queue[queued] = rows ? rows[i] : i;
        queued += is_pending(job, row) && (!selection || is_selected(job, selection, row));
    }
    job->counters.queued = queued;
}

/* This is the Fisher-Yates shuffle, on a linear congruential generator with Knuth's MMIX constants.
 * The generator need not be cryptographic, because the input is fixed before any effect of the
 * shuffle is observable. */
void shuffle_queue(job_state *job) {
    for (size_t i = 0; i < job->counters.queued; i++) {
        job->seed.order = job->seed.order * 6364136223846793005u + 1442695040888963407u;
        size_t other = (size_t)((double_word)job->seed.order * (i + 1) >> 64);
        uint32_t row = job->queue[i];
        job->queue[i] = job->queue[other];
        job->queue[other] = row;
    }
    arena_mark mark = job->arena.top;
    if (job->counters.keys < job->count)
        sort_by_key(job, job->queue, job->counters.queued);
    arena_release(&job->arena, mark);
}

bool record_check(job_state *job, size_t first, size_t count, bool passed) {
    job->counters.checks++;
    if (passed)
        for (size_t i = first; i < first + count; i++)
            set_verdict(job, job->queue[i], true);
    return passed;
}
