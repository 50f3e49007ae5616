/* A job holds the rows of one scheme as relations u G + v Q = R, where G is the generator, Q is the
 * public key and R is the nonce point. A family's parser fills in the relations, and the methods
 * verify them. */
#ifndef BATCHSIG_JOB_H
#define BATCHSIG_JOB_H

#include "scheme/context.h"

/* The raw values of one row. The data pointer of a missing value is nullptr. */
typedef struct {
    span key, message, signature;
} input_row;

enum { NO_INDEX = UINT32_MAX };

/* The points of a key set are in the format of the context's SIMD group. */
struct batchsig_key_set {
    size_t count;
    point_ref *keys;
    void *affines;
    uint8_t *error_codes;
    comb_set combs; /* Its width is 0 if the set has no combs. */
    memory_arena arena;
};

typedef struct job_state job_state;

struct job_state {
    batchsig_job counters;
    const batchsig_scheme *scheme;
    const group_context *group_ctx;
    const group *g;
    const field *order;
    size_t count;
    uint8_t *verdicts;
    struct {
        word order, table[BATCHSIG_SEED_SIZE / sizeof(word) - 1];
    } seed;

    word *u, *v; /* The scalars of each row, as canonical words. */
    /* Maps each row to the index of its distinct key, or to NO_INDEX if the key is malformed. */
    uint32_t *key_indices;
    point_ref *keys; /* Q, indexed by key index. */
    /* If the keys were decoded earlier, these are their key set and each row's index in it. */
    const batchsig_key_set *key_set;
    const uint32_t *key_set_indices;
    /* R, indexed by row. If `r` is set, the signatures give only r = x(R) mod n, and `nonces` holds
     * unverified candidates. */
    point_ref *nonces;
    word *r;
    word *x_coordinates;    /* x(R), indexed by row. Only queued rows have one. */
    bool without_generator; /* If set, every u is 0. */
    /* For Cashu, `bases` has the point that the mint multiplied, indexed by row, and `mint_keys`
     * has the mint's secret key, indexed by key index. */
    point_ref *bases;
    const batchsig_key **mint_keys;
    /* If set, this replaces the comparison with R. It sets the verdict of rows[i] from u G + v Q,
     * which is in lane i of `points`. */
    void (*check_results)(job_state *job, const void *points, const uint32_t *rows, size_t count);

    uint32_t *queue;
    uint32_t *term_indices; /* Scratch for merging equal keys. It holds NO_INDEX between uses. */
    memory_arena arena;
};

/* Returns the scalar at index `row` of `scalars`, an array of scalars of the job's order. */
INLINE word *scalar_at(const job_state *job, const word *scalars, size_t row) {
    return (word *)scalars + row * job->order->words;
}

/* Returns true if `row` has no verdict yet. */
INLINE bool is_pending(const job_state *job, size_t row) {
    return job->verdicts[row] == BATCHSIG_PENDING;
}

/* Records `error_code` for `row`, unless the row already has an error of higher precedence.
 * BATCHSIG_PENDING means no error. Only parsers may call this, because it updates no counter. */
INLINE void set_row_error(job_state *job, size_t row, enum batchsig_verdict error_code) {
    if (UNLIKELY(error_code < job->verdicts[row]))
        job->verdicts[row] = (uint8_t)error_code;
}

/* Makes the pending `row` valid if `valid` is set, and otherwise a mismatch. */
INLINE void set_verdict(job_state *job, size_t row, bool valid) {
    DEBUG_ASSERT(is_pending(job, row));
    job->verdicts[row] = valid ? BATCHSIG_VALID : BATCHSIG_MISMATCH;
    job->counters.pending--;
}

/* Sets the verdicts of the first `count` of `rows`, but at most one block of them, from the lanes
 * of `valid`. */
INLINE void set_block_verdicts(job_state *job, const uint32_t *rows, size_t count,
                               lane_mask valid) {
    for (size_t lane = 0; lane < min_size(job->g->lanes, count); lane++)
        set_verdict(job, rows[lane], valid >> lane & 1);
}

/* Returns a new array of the pending rows of `job`, padded with NO_INDEX to whole blocks. */
INLINE uint32_t *list_pending_rows(job_state *job) {
    size_t count = 0, padded = round_up(job->count, job->g->lanes);
    uint32_t *rows = ARENA_ALLOC(&job->arena, uint32_t, padded);
    for (uint32_t row = 0; row < job->count; row++)
        if (is_pending(job, row))
            rows[count++] = row;
    while (count % job->g->lanes)
        rows[count++] = NO_INDEX;
    return rows;
}

/* Finds the distinct keys of `job`, and sets its key indices and key counters. `copies` holds a
 * private copy of each row's key, of `words` words, with a stride of `stride` words. Returns the
 * number of keys that the caller must decode, and writes the first row of each to `first_rows`.
 * That number is 0 if the job has a key set. */
size_t index_keys(job_state *job, uint32_t *first_rows, const word *copies, size_t stride,
                  size_t words);

/* Subtracts the rows that the parser has rejected from the key counters of `job`. */
void uncount_rejected_rows(job_state *job);

/* Records error_codes[k] for every row of `job` whose key index is k. */
void set_key_errors(job_state *job, const uint8_t *error_codes);

typedef struct {
    uint32_t *keys; /* The key indices, by descending row count and then by first occurrence. */
    uint32_t *uses; /* The row counts, indexed by key index. */
    size_t count;
} key_ranking;

/* Ranks the keys by their frequency among the `count` rows in `sorted`, and sorts those rows in
 * place by the rank of their keys. */
key_ranking sort_by_key(job_state *job, uint32_t *sorted, size_t count);

#endif
