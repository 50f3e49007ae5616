/* The entry points for key sets, which decode public keys once for many jobs. */
#include <stdlib.h>

#include "api/job.h"

enum {
    /* A narrower comb is barely faster than doublings, and a wider one is bound by memory
     * latency. */
    MIN_COMB_WIDTH = 3,
    MAX_COMB_WIDTH = 8,
};

NOINLINE void alloc_storage(batchsig_key_set *set, const group_context *group_ctx,
                            size_t table_bytes) {
    set->keys = ARENA_ALLOC(&set->arena, point_ref, set->count);
    set->error_codes = ARENA_ALLOC(&set->arena, uint8_t, set->count);
    set->affines = alloc_affines(&group_ctx->g, &set->arena, set->count);
    for (unsigned width = MAX_COMB_WIDTH; width >= MIN_COMB_WIDTH && !set->combs.width; width--)
        if (comb_size(&group_ctx->g, group_ctx->order.bits, width) * set->count <= table_bytes)
            set->combs =
                combs_alloc(&group_ctx->g, &set->arena, set->count, group_ctx->order.bits, width);
    prefer_huge_pages(set->combs.affines, batchsig_key_set_get_table_bytes(set));
}

batchsig_key_set *batchsig_key_set_new(const batchsig_scheme *scheme, size_t count,
                                       size_t table_bytes) {
    batchsig_key_set *volatile set = calloc(1, sizeof *set);
    if (!set)
        return nullptr;
    set->count = count;
    arena_open(&set->arena, 0);
    ROUND_TO_NEAREST;
    if (setjmp(set->arena.out_of_memory)) {
        batchsig_key_set_free(set);
        return nullptr;
    }
    alloc_storage(set, scheme->context->simd, table_bytes);
    return set;
}

NOINLINE void store_keys(batchsig_key_set *set, job_state *job, size_t first) {
    const group *g = job->g;
    for (size_t i = 0; i < job->count; i++) {
        point_ref key =
            job->key_indices[i] == NO_INDEX ? identity_ref(g) : job->keys[job->key_indices[i]];
        void *affine =
            memcpy(affine_at(g, set->affines, first + i), affine_of(key), g->ops->affine_size);
        set->keys[first + i] = (point_ref)affine | (key & NEGATED);
    }
    if (set->combs.width)
        combs_fill(g, &job->arena, &set->combs, first, set->keys + first, job->count);
}

NOINLINE bool try_store_keys(batchsig_key_set *set, job_state *job, size_t first) {
    ROUND_TO_NEAREST;
    if (setjmp(job->arena.out_of_memory))
        return false;
    store_keys(set, job, first);
    return true;
}

int batchsig_key_set_fill(batchsig_key_set *set, const batchsig_scheme *scheme,
                          const batchsig_column *keys, size_t first, size_t count) {
    job_state *job = open_key_job(scheme, set->error_codes + first, keys, first, count);
    if (!job)
        return BATCHSIG_NO_MEMORY;
    bool filled = try_store_keys(set, job, first);
    batchsig_job_close(&job->counters);
    return filled ? 0 : BATCHSIG_NO_MEMORY;
}

size_t batchsig_key_set_get_table_bytes(const batchsig_key_set *set) {
    return set->count * set->combs.size;
}

void batchsig_key_set_free(batchsig_key_set *set) {
    arena_close(&set->arena);
    free(set);
}
