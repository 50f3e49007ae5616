/* The entry points that parse the caller's input into a job, and that verify a single row. */
#include "api/job.h"

#include <stdlib.h>

#include "api/column.h"
#include "batchsig_columns.h"
#include "scheme/families.h"

/* These sizes are per word of the field. They let most jobs fit in one slab of the arena. */
enum { SLAB_BASE_SIZE = 1 << 20, SLAB_SIZE_PER_ROW = 384 };

typedef struct {
    const batchsig_column *columns;
    size_t first_row;
    const uint8_t *joined;
    const int64_t *sizes;
    const input_row *rows;
    bool keys_only;
} job_input;

INLINE span read_joined_value(job_input *input) {
    int64_t size = *input->sizes++;
    if (size < 0)
        return (span){nullptr, 0};
    input->joined += size;
    return (span){input->joined - size, (size_t)size};
}

static const input_row *read_rows(job_state *job, job_input input) {
    input_row *rows = ARENA_ALLOC(&job->arena, input_row, job->count);
    for (size_t row = 0; row < job->count; row++) {
        span *values[] = {&rows[row].key, &rows[row].message, &rows[row].signature};
        UNROLL for (size_t i = 0; i < 3; i++) {
            *values[i] = input.columns ? read_column_value(input.columns + i, input.first_row + row)
                                       : read_joined_value(&input);
        }
        job->verdicts[row] = !rows[row].key.data         ? BATCHSIG_KEY_MISSING
                             : !rows[row].signature.data ? BATCHSIG_SIGNATURE_MISSING
                             : !rows[row].message.data   ? BATCHSIG_MESSAGE_MISSING
                                                         : BATCHSIG_PENDING;
    }
    return rows;
}

static void fill_job(job_state *job, job_input input) {
    memory_arena *arena = &job->arena;
    job->u = ARENA_ALLOC(arena, word, job->count * job->order->words);
    job->v = ARENA_ALLOC(arena, word, job->count * job->order->words);
    job->key_indices = ARENA_ALLOC(arena, uint32_t, job->count);
    job->keys = ARENA_ALLOC(arena, point_ref, job->count);
    job->nonces = ARENA_ALLOC(arena, point_ref, job->count);
    job->queue = ARENA_ALLOC(arena, uint32_t, job->count);
    job->counters.key_uses = ARENA_ALLOC(arena, uint32_t, job->count);
    job->term_indices =
        memset(ARENA_ALLOC(arena, uint32_t, job->count), 0xFF, job->count * sizeof(uint32_t));
    if (input.rows)
        memset(job->verdicts, BATCHSIG_PENDING, job->count);
    if (input.columns && input.columns->key_set &&
        job->g->ops == job->scheme->context->simd->g.ops) {
        job->key_set = input.columns->key_set;
        job->key_set_indices = input.columns->indices + input.first_row;
    }
    const scheme_ops *ops = get_scheme_ops(job->scheme);
    (input.keys_only ? ops->decode_keys : ops->parse_rows)(job, input.rows ? input.rows
                                                                           : read_rows(job, input));
    size_t pending = 0;
    for (size_t row = 0; row < job->count; row++)
        pending += is_pending(job, row);
    job->counters.pending = pending;
    if (pending < job->count && job->counters.keys)
        uncount_rejected_rows(job);
}

static batchsig_job *open_job(const batchsig_scheme *scheme, uint8_t *verdicts, size_t count,
                              bool serial, const uint8_t *seed, const job_input *input) {
    const group_context *group_ctx =
        serial ? scheme->context->serial : get_simd_group(scheme->context);
    job_state *volatile job = group_ctx ? calloc(1, sizeof(job_state)) : nullptr;
    if (!job)
        return nullptr;
    job->scheme = scheme;
    job->group_ctx = group_ctx;
    job->g = &job->group_ctx->g;
    job->order = &job->group_ctx->order;
    job->count = count;
    job->verdicts = verdicts;
    if (seed)
        memcpy(&job->seed, seed, sizeof job->seed);
    arena_open(&job->arena, min_size(job->g->f.words, MAX_WORDS) *
                                (count > 1 ? SLAB_BASE_SIZE + count * SLAB_SIZE_PER_ROW : 1 << 14));
    ROUND_TO_NEAREST;
    if (setjmp(job->arena.out_of_memory)) {
        batchsig_job_close(&job->counters);
        return nullptr;
    }
    fill_job(job, *input);
    return &job->counters;
}

batchsig_job *batchsig_job_open_columns(const batchsig_scheme *scheme, uint8_t *verdicts,
                                        size_t count, bool serial, const uint8_t *seed,
                                        const batchsig_column *columns, size_t first_row) {
    return open_job(scheme, verdicts, count, serial, seed,
                    &(job_input){.columns = columns, .first_row = first_row});
}

batchsig_job *batchsig_job_open_joined(const batchsig_scheme *scheme, uint8_t *verdicts,
                                       size_t count, bool serial, const uint8_t *seed,
                                       const uint8_t *data, const int64_t *sizes) {
    return open_job(scheme, verdicts, count, serial, seed,
                    &(job_input){.joined = data, .sizes = sizes});
}

static batchsig_column split_buffer(const uint8_t *data, size_t size, size_t count) {
    return (batchsig_column){
        .data = data, .size = size / count, .stride = (ptrdiff_t)(size / count)};
}

batchsig_job *batchsig_job_open_packed(const batchsig_scheme *scheme, uint8_t *verdicts,
                                       size_t count, bool serial, const uint8_t *seed,
                                       const uint8_t *keys, size_t keys_size,
                                       const uint8_t *messages, size_t messages_size,
                                       const uint8_t *signatures, size_t signatures_size) {
    batchsig_column columns[] = {split_buffer(keys, keys_size, count),
                                 split_buffer(messages, messages_size, count),
                                 split_buffer(signatures, signatures_size, count)};
    return open_job(scheme, verdicts, count, serial, seed, &(job_input){.columns = columns});
}

job_state *open_key_job(const batchsig_scheme *scheme, uint8_t *error_codes,
                        const batchsig_column *keys, size_t first, size_t count) {
    batchsig_column empty = {.data = (const uint8_t *)""}, columns[] = {*keys, empty, empty};
    return (job_state *)open_job(
        scheme, error_codes, count, false, nullptr,
        &(job_input){.columns = columns, .first_row = first, .keys_only = true});
}

void batchsig_job_close(batchsig_job *handle) {
    arena_close(&((job_state *)handle)->arena);
    free(handle);
}

int batchsig_verify(const batchsig_scheme *scheme, const uint8_t *key, size_t key_size,
                    const uint8_t *message, size_t message_size, const uint8_t *signature,
                    size_t signature_size) {
    input_row row = {{key, key_size}, {message, message_size}, {signature, signature_size}};
    uint8_t verdict;
    batchsig_job *job = open_job(scheme, &verdict, 1, true, nullptr, &(job_input){.rows = &row});
    if (!job)
        return BATCHSIG_NO_MEMORY;
    int status =
        batchsig_verify_each(job, &(batchsig_options){.method = BATCHSIG_METHOD_INDIVIDUAL});
    batchsig_job_close(job);
    return status < 0 ? status : verdict;
}
