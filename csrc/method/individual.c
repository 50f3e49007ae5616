/* The exact test of single rows. Combined checks only accept, so every well-formed signature that
 * they leave is verified here. */
#include "method/msm/msm.h"

enum {
    /* These numbers of blocks are processed together. They are large enough for affine additions to
     * share an inversion, and small enough for the tables to stay in cache. */
    STRAUS_BLOCKS = 32,
    COMB_BLOCKS = 128,
    MAX_COMB_WIDTH = 10,
    MAX_COMB_BYTES = 1 << 20,
};

static lane_mask match_x_coordinates(const job_state *job, const void *point, const uint32_t *rows,
                                     size_t count) {
    const word *x[MAX_LANES] = {0};
    word shifted[MAX_LANES][MAX_WORDS];
    lane_mask match = 0, in_field = (1u << job->g->lanes) - 1;
    for (size_t lane = 0; lane < job->g->lanes; lane++)
        x[lane] = scalar_at(job, job->r, rows[min_size(lane, count - 1)]);
    while (in_field & ~match) {
        match |= in_field & job->g->ops->has_x(job->g, point, x);
        for (size_t lane = 0; lane < job->g->lanes; lane++) {
            in_field &= ~((lane_mask)!get_next_x_candidate(job, shifted[lane], x[lane]) << lane);
            x[lane] = shifted[lane];
        }
    }
    return match;
}

void check_residues(job_state *job, void *points, const uint32_t *rows, size_t count,
                    bool cofactorless) {
    const group *g = job->g;
    if (!cofactorless)
        g->ops->double_n(g, points, group_blocks(g, count), g->params->cofactor_bits, nullptr);
    for (size_t first = 0; first < count; first += g->lanes)
        set_block_verdicts(job, rows + first, count - first,
                           g->ops->is_identity(g, point_block(g, points, first / g->lanes)));
}

void check_results(job_state *job, void *points, const uint32_t *rows, size_t count) {
    const group *g = job->g;
    if (job->check_results) {
        job->check_results(job, points, rows, count);
        return;
    }
    if (job->r) {
        for (size_t first = 0; first < count; first += g->lanes) {
            const void *point = point_block(g, points, first / g->lanes);
            set_block_verdicts(job, rows + first, count - first,
                               match_x_coordinates(job, point, rows + first, count - first));
        }
        return;
    }
    arena_mark mark = job->arena.top;
    point_ref *nonces = ARENA_ALLOC(&job->arena, point_ref, count);
    for (size_t i = 0; i < count; i++)
        nonces[i] = job->nonces[rows[i]] ^ NEGATED;
    group_add_refs(g, &job->arena, points, false, nonces, count);
    check_residues(job, points, rows, count, job->scheme->cofactorless);
    arena_release(&job->arena, mark);
}

INLINE bool has_endomorphism(const job_state *job) {
    return job->g->params->glv.half_bits || job->g->params->koblitz;
}

/* Returns true if relations may be scaled to halve the doublings. Scaling needs the whole point R,
 * and could cancel a residue of small order. An endomorphism also halves the doublings, and needs
 * one table where scaling needs two. */
INLINE bool may_scale(const job_state *job) {
    return !job->r && !job->scheme->cofactorless && !has_endomorphism(job) &&
           !job->g->ops->unsigned_digits;
}

INLINE size_t get_comb_threshold(const job_state *job, size_t key_count, size_t lanes) {
    return min_comb_rows(key_count, lanes, job->g->params->koblitz,
                         may_scale(job) || has_endomorphism(job));
}

/* Verifies `count` `rows` in `width` lanes. `rows` is padded to `width` with NO_INDEX. */
static void verify_in_lanes(job_state *job, const uint32_t *rows, size_t count, size_t width,
                            unsigned window) {
    arena_mark mark = job->arena.top;
    void *points = alloc_points(job->g, &job->arena, group_blocks(job->g, width));
    if (!may_scale(job)) {
        sum_subbatches(job, points, (subbatch_table){rows, 1, width}, (randomizer_list){0}, false,
                       window);
        check_results(job, points, rows, count);
    } else {
        compute_scaled_residues(job, points, rows, width, window);
        check_residues(job, points, rows, count, false);
    }
    arena_release(&job->arena, mark);
}

static void select_group(job_state *job, const group_context *group_ctx) {
    job->group_ctx = group_ctx;
    job->g = &group_ctx->g;
    job->order = &group_ctx->order;
}

/* Verifies `row` of a SIMD `job` on one lane. Meanwhile the job has the serial group, and the row's
 * points are in that group's format. */
static void verify_on_one_lane(job_state *job, uint32_t row, unsigned window) {
    const group_context *simd = job->group_ctx;
    const group *g = job->g;
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t count = job->r ? 1 : 2;
    point_ref *slots[] = {job->keys + job->key_indices[row], job->nonces + row};
    /* Z_p* cannot negate, so each reference keeps its sign, and only its affine is converted. */
    point_ref refs[2], signs[2];
    for (size_t i = 0; i < count; i++) {
        signs[i] = *slots[i] & NEGATED;
        refs[i] = *slots[i] ^ signs[i];
    }
    void *block = alloc_points(g, arena, 1), *points = alloc_points(g->serial, arena, count);
    void *affines = alloc_affines(g->serial, arena, count);
    group_add_refs(g, arena, block, true, refs, count);
    group_to_serial(g, points, block, count);
    group_to_affines(g->serial, arena, affines, g->serial->ops->affine_size, points, count);

    select_group(job, job->scheme->context->serial);
    for (size_t i = 0; i < count; i++)
        *slots[i] = (point_ref)affine_at(g->serial, affines, i) | signs[i];
    verify_in_lanes(job, &row, 1, 1, window);
    for (size_t i = 0; i < count; i++)
        *slots[i] = refs[i] | signs[i];
    select_group(job, simd);
    arena_release(arena, mark);
}

static void verify_without_combs(job_state *job, unsigned window) {
    const group *g = job->g;
    arena_mark mark = job->arena.top;
    const uint32_t *rows = list_pending_rows(job);
    size_t count = job->counters.pending, remainder = count % g->lanes;
    /* One row is faster on one lane than in a block of its own. A job's check_results may read
     * other points, which are in the SIMD format. */
    if (remainder == 1 && !job->check_results) {
        count--;
        verify_on_one_lane(job, rows[count], window);
    } else if (remainder && remainder <= g->lanes / 2 &&
               (may_scale(job) || g->params->glv.half_bits)) {
        count -= remainder; /* These rows have two short scalars, which get a lane each. */
        verify_in_lanes(job, rows + count, remainder, g->lanes / 2, window);
    }
    for (size_t first = 0, width; first < count; first += width) {
        size_t max_count = g->ops->weierstrass ? STRAUS_BLOCKS : STRAUS_BLOCKS / 4;
        width = balanced_chunk_size(group_blocks(g, count - first), max_count) * g->lanes;
        verify_in_lanes(job, rows + first, min_size(width, count - first), width, window);
    }
    arena_release(&job->arena, mark);
}

/* Returns the cost of building a comb of `width` and using it `uses` times, in additions. Doublings
 * are not counted. */
static size_t estimate_comb_cost(const job_state *job, unsigned width, size_t uses) {
    size_t entries = count_entries(job->g, width) * (job->g->ops->weierstrass ? 3 : 4) / 2;
    return count_windows(job->order->bits, width) * (entries + uses);
}

static unsigned choose_comb_width(const job_state *job, size_t uses) {
    unsigned width = 3;
    while (width < MAX_COMB_WIDTH &&
           estimate_comb_cost(job, width + 1, uses) < estimate_comb_cost(job, width, uses))
        width++;
    return width;
}

/* Verifies `count` `rows` with `combs`. The key of rows[i] has the comb indices[i]. */
static void verify_with_combs(job_state *job, const comb_set *combs, const uint32_t *indices,
                              const uint32_t *rows, size_t count) {
    const group *g = job->g;
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t max_count = min_size(group_blocks(g, count), COMB_BLOCKS);
    const word **u = ARENA_ALLOC(arena, const word *, max_count * g->lanes);
    const word **v = ARENA_ALLOC(arena, const word *, max_count * g->lanes);
    void *points = alloc_points(g, arena, max_count);
    for (size_t first = 0, size; first < count; first += size) {
        size = balanced_chunk_size(group_blocks(g, count - first), max_count) * g->lanes;
        size = min_size(size, count - first);
        for (size_t i = 0; i < size; i++) {
            u[i] = scalar_at(job, job->u, rows[first + i]);
            v[i] = scalar_at(job, job->v, rows[first + i]);
        }
        comb_terms lists[] = {{&job->group_ctx->generator, nullptr, u},
                              {combs, indices + first, v}};
        combs_add(g, arena, points, true, lists + job->without_generator,
                  2u - job->without_generator, size);
        check_results(job, points, rows + first, size);
    }
    arena_release(arena, mark);
}

/* Builds combs of `width` for `keys`, and verifies their `rows`. `rows` is grouped in the order of
 * `keys`, and `uses` has the row counts, indexed by key index. */
static void verify_key_range(job_state *job, const uint32_t *keys, size_t key_count,
                             const uint32_t *uses, const uint32_t *rows, size_t count,
                             unsigned width) {
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    point_ref *bases = ARENA_ALLOC(arena, point_ref, key_count);
    uint32_t *indices = ARENA_ALLOC(arena, uint32_t, count);
    for (uint32_t k = 0, i = 0; k < key_count; k++) {
        bases[k] = job->keys[keys[k]];
        for (size_t use = 0; use < uses[keys[k]]; use++)
            indices[i++] = k;
    }
    comb_set combs = combs_build(job->g, arena, bases, key_count, job->order->bits, width);
    verify_with_combs(job, &combs, indices, rows, count);
    arena_release(arena, mark);
}

static void verify_key_set_rows(job_state *job) {
    arena_mark mark = job->arena.top;
    const uint32_t *rows = list_pending_rows(job);
    uint32_t *comb_indices = ARENA_ALLOC(&job->arena, uint32_t, job->counters.pending);
    for (size_t i = 0; i < job->counters.pending; i++)
        comb_indices[i] = job->key_set_indices[rows[i]];
    verify_with_combs(job, &job->key_set->combs, comb_indices, rows, job->counters.pending);
    arena_release(&job->arena, mark);
}

/* Verifies the rows of the keys that are frequent enough for a comb. It processes ranges of keys
 * whose best comb widths are similar. */
static void verify_repeated_keys(job_state *job) {
    const group *g = job->g;
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    uint32_t *rows = list_pending_rows(job);
    key_ranking ranking = sort_by_key(job, rows, job->counters.pending);
    const uint32_t *keys = ranking.keys, *uses = ranking.uses;
    size_t repeated = 0;
    while (repeated < ranking.count && uses[keys[repeated]] >= get_comb_threshold(job, 1, 1))
        repeated++;
    for (size_t first = 0, end = 0; first < repeated; first = end) {
        unsigned width = choose_comb_width(job, uses[keys[first]]);
        size_t max_count =
            round_up(divide_up(MAX_COMB_BYTES, comb_size(g, job->order->bits, width)), g->lanes);
        size_t count = 0;
        for (; end < min_size(repeated, first + max_count); end++) {
            if (choose_comb_width(job, uses[keys[end]]) + 1 < width)
                break;
            count += uses[keys[end]];
        }
        if (count >= get_comb_threshold(job, end - first, g->lanes))
            verify_key_range(job, keys + first, end - first, uses, rows, count, width);
        rows += count;
    }
    arena_release(arena, mark);
}

void verify_individually(job_state *job, unsigned window) {
    if (job->counters.comb_width)
        verify_key_set_rows(job);
    if (job->counters.pending >= get_comb_threshold(job, 1, 1) && job->counters.keys < job->count)
        verify_repeated_keys(job);
    verify_without_combs(job, window);
}
