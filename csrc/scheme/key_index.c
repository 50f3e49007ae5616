/* Finds the rows that share a public key, and orders rows by key. */
#include "base/sort.h"
#include "scheme/job.h"

/* Hashes `copy` with UMAC's NH and then a multiplicative hash, to `bits` bits. `table_key` is
 * secret, so an attacker cannot choose keys that collide. */
INLINE size_t hash_to_slot(const word *table_key, const word *copy, size_t words, unsigned bits) {
    double_word sum = 0;
    for (size_t i = 0; i < words; i += 2)
        sum += (double_word)(copy[i] + table_key[i + 2]) * (copy[i + 1] + table_key[i + 3]);
    return ((word)sum * (table_key[0] | 1) + (word)(sum >> 64) * (table_key[1] | 1)) >> (64 - bits);
}

INLINE bool words_equal_var(const word *a, const word *b, size_t count) {
    while (count && *a++ == *b++)
        count--;
    return !count;
}

static void deduplicate_keys(job_state *job, uint32_t *first_rows, const word *copies,
                             size_t stride, size_t words) {
    DEBUG_ASSERT(words % 2 == 0 && words + 2 <= sizeof job->seed.table / sizeof(word));
    arena_mark mark = job->arena.top;
    /* The load factor is at most 1/8, because each collision costs a mispredicted branch. */
    unsigned bits = 3 + words_bit_length_var(&(word){job->count - 1}, 1);
    /* A slot holds a key index plus 1, or 0 if it is empty. */
    uint32_t *table = ARENA_ALLOC_ZEROED(&job->arena, uint32_t, (size_t)1 << bits);
    uint32_t *uses = (uint32_t *)job->counters.key_uses, keys = 0;
    for (uint32_t row = 0; row < job->count; row++) {
        job->key_indices[row] = NO_INDEX;
        if (job->verdicts[row] <= BATCHSIG_KEY_OFF_CURVE)
            continue;
        const word *copy = copies + row * stride;
        size_t slot = hash_to_slot(job->seed.table, copy, words, bits);
        while (table[slot] &&
               !words_equal_var(copy, copies + first_rows[table[slot] - 1] * stride, words))
            slot = (slot + 1) & (((size_t)1 << bits) - 1);
        if (!table[slot]) {
            first_rows[keys] = row;
            uses[keys] = 0;
            table[slot] = ++keys;
        }
        job->key_indices[row] = table[slot] - 1;
        uses[job->key_indices[row]]++;
    }
    job->counters.keys = keys;
    arena_release(&job->arena, mark);
}

static void index_key_set_keys(job_state *job, uint32_t *first_rows) {
    arena_mark mark = job->arena.top;
    word *indices = ARENA_ALLOC_ZEROED(&job->arena, word, 2 * job->count);
    for (size_t row = 0; row < job->count; row++) {
        indices[2 * row] = job->key_set_indices[row];
        set_row_error(job, row, job->key_set->error_codes[job->key_set_indices[row]]);
    }
    deduplicate_keys(job, first_rows, indices, 2, 2);
    for (size_t key = 0; key < job->counters.keys; key++)
        job->keys[key] = job->key_set->keys[job->key_set_indices[first_rows[key]]];
    job->counters.comb_width = job->key_set->combs.width;
    arena_release(&job->arena, mark);
}

size_t index_keys(job_state *job, uint32_t *first_rows, const word *copies, size_t stride,
                  size_t words) {
    if (job->key_set) {
        index_key_set_keys(job, first_rows);
        return 0;
    }
    deduplicate_keys(job, first_rows, copies, stride, words);
    return job->counters.keys;
}

void uncount_rejected_rows(job_state *job) {
    uint32_t *uses = (uint32_t *)job->counters.key_uses;
    for (size_t row = 0; row < job->count; row++)
        if (!is_pending(job, row) && job->key_indices[row] != NO_INDEX)
            uses[job->key_indices[row]]--;
}

key_ranking sort_by_key(job_state *job, uint32_t *sorted, size_t count) {
    memory_arena *arena = &job->arena;
    size_t keys = job->counters.keys;
    key_ranking ranking = {ARENA_ALLOC(arena, uint32_t, keys),
                           ARENA_ALLOC_ZEROED(arena, uint32_t, keys), 0};
    arena_mark mark = arena->top;
    uint32_t *next = ARENA_ALLOC(arena, uint32_t, keys),
             *distinct_keys = ARENA_ALLOC(arena, uint32_t, keys);
    const uint32_t *rows =
        memcpy(ARENA_ALLOC(arena, uint32_t, count), sorted, count * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        if (!ranking.uses[job->key_indices[rows[i]]]++)
            distinct_keys[ranking.count++] = job->key_indices[rows[i]];
    for (size_t k = 0; k < ranking.count; k++)
        next[k] = ranking.uses[distinct_keys[k]];
    sort_descending(arena, ranking.keys, next, ranking.count, 0);
    for (uint32_t k = 0, start = 0; k < ranking.count; start += ranking.uses[ranking.keys[k++]]) {
        ranking.keys[k] = distinct_keys[ranking.keys[k]];
        next[ranking.keys[k]] = start;
    }
    for (size_t i = 0; i < count; i++)
        sorted[next[job->key_indices[rows[i]]]++] = rows[i];
    arena_release(arena, mark);
    return ranking;
}

void set_key_errors(job_state *job, const uint8_t *error_codes) {
    for (size_t row = 0; row < job->count; row++)
        if (job->key_indices[row] != NO_INDEX)
            set_row_error(job, row, error_codes[job->key_indices[row]]);
}
