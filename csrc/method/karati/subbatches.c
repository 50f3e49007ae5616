/* Batch verification of ECDSA after Karati et al. A subbatch is accepted if there are signs for
 * which the sum of +-z R equals the sum of z (u G + v Q). Subbatches run in parallel, one in each
 * lane. */
#include "method/ecdsa/x_only.h"
#include "method/karati/karati.h"
#include "method/karati/symbolic.h"
#include "method/msm/msm.h"

enum { TILE_ROWS = 512, RING_BYTES = 1 << 17 };

static void mark_identities(const group *g, lane_mask *masks, const void *points, size_t blocks) {
    for (size_t b = 0; b < blocks; b++)
        masks[b] |= g->ops->is_identity(g, point_block(g, points, b));
}

/* Runs method N: it lifts each x, and tries all signs in Gray code order. Only x is compared, so
 * the first sign stays fixed. `x` holds the blocks of member 0, then those of member 1, and so
 * on. */
static void search_signs(job_state *job, lane_mask *solvable, const void *x, const void *sum_x,
                         size_t size, size_t blocks) {
    const group *g = job->g;
    const field *f = &g->f;
    memory_arena *arena = &job->arena;
    size_t width = blocks * g->lanes, total = size * width;
    word *values = ARENA_ALLOC(arena, word, (total + width) * f->words);
    const word **expected_x = ARENA_ALLOC(arena, const word *, width);
    void *affines = alloc_affines(g, arena, 2 * total), *sums = alloc_points(g, arena, blocks);
    point_request *requests = ARENA_ALLOC(arena, point_request, total);
    point_ref *refs = ARENA_ALLOC(arena, point_ref, total);
    f->ops->store(f, values, f->words, x, total, MONTGOMERY_FORM);
    f->ops->store(f, values + total * f->words, f->words, sum_x, width, MONTGOMERY_FORM);
    for (size_t i = 0; i < width; i++)
        expected_x[i] = values + (total + i) * f->words;
    for (size_t i = 0; i < total; i++) {
        requests[i] =
            (point_request){values + i * f->words, affine_at(g, affines, i), false, false};
        refs[i] = (point_ref)requests[i].affine;
    }
    g->ops->lift(g, requests, total);
    for (size_t k = 0; k < size; k++)
        group_add_refs(g, arena, sums, !k, refs + k * width, width);

    pair_list pairs = pairs_alloc(g, arena, total);
    for (size_t i = width; i < total; i++) {
        pairs_append(&pairs, affine_at(g, affines, total + i), refs[i], refs[i]);
        refs[i] = (point_ref)affine_at(g, affines, total + i);
    }
    pairs_add(&pairs, arena);
    for (size_t step = 0; step < (size_t)1 << (size - 1); step++) {
        if (step) {
            point_ref *changes = refs + (1 + (size_t)__builtin_ctzll(step)) * width;
            for (size_t i = 0; i < width; i++)
                changes[i] ^= NEGATED;
            group_add_refs(g, arena, sums, false, changes, width);
        }
        for (size_t b = 0; b < blocks; b++)
            solvable[b] |= g->ops->has_x(g, point_block(g, sums, b), expected_x + b * g->lanes);
    }
}

/* Finishes S1 and S1': the recovered points must lie on the curve, and their sum must be the known
 * point. The paper tests only the first condition, which some subbatches pass although no signs
 * solve them. */
static void confirm_y_coordinates(const group *g, const sign_problem *problem,
                                  void *const *y_coordinates) {
    const ring *r = &problem->r;
    void *difference = alloc_points(g, r->arena, r->blocks),
         *point = alloc_points(g, r->arena, r->blocks);
    void *residue = alloc_column(r);
    group_from_xy(g, difference, problem->sum_x, problem->sum_y, r->blocks);
    memset(problem->solvable, 0xFF, r->blocks * sizeof(lane_mask));
    for (size_t k = 0; k < problem->size; k++) {
        r->f->ops->square(r->f, residue, y_coordinates[k], r->blocks);
        column_sub(r, residue, residue, problem->c[k]);
        if (is_binary(g)) {
            column_sub(r, residue, residue, y_coordinates[k]);
            column_mul(r, y_coordinates[k], y_coordinates[k], problem->x[k]);
        }
        for (size_t b = 0; b < r->blocks; b++)
            problem->solvable[b] &= r->f->ops->is_zero(r->f, field_block(r->f, residue, b));
        group_from_xy(g, point, problem->x[k], y_coordinates[k], r->blocks);
        g->ops->add(g, difference, point, r->blocks, true);
    }
    for (size_t b = 0; b < r->blocks; b++)
        problem->solvable[b] &= g->ops->is_identity(g, point_block(g, difference, b));
}

static void solve_symbolically(const group *g, const sign_problem *problem,
                               enum batchsig_method method) {
    bool split = method == BATCHSIG_METHOD_S1_PRIME || method == BATCHSIG_METHOD_S2_PRIME;
    size_t left = split ? divide_up(problem->size, 2) : problem->size;
    if (method == BATCHSIG_METHOD_S2 || method == BATCHSIG_METHOD_S2_PRIME) {
        solve_by_elimination(problem, left);
        return;
    }
    void *y_coordinates[BATCHSIG_MAX_GROUP_SIZE];
    solve_by_linearization(problem, left, y_coordinates);
    confirm_y_coordinates(g, problem, y_coordinates);
}

/* Marks the lanes of `subbatches` in `solvable` and `degenerate`, which have one mask per block. */
static void solve_subbatches(job_state *job, lane_mask *solvable, lane_mask *degenerate,
                             subbatch_table subbatches, const batchsig_options *options,
                             randomizer_list z) {
    const group *g = job->g;
    const field *f = &g->f;
    memory_arena *arena = &job->arena;
    size_t blocks = subbatches.width / g->lanes, randomized = (subbatches.size - 1) * blocks;
    bool signs_known = !job->r; /* This is method N'. */
    void *sums = alloc_points(g, arena, blocks);
    (options->separate_multiplications ? sum_subbatches_separately : sum_subbatches)(
        job, sums, subbatches, z, signs_known, options->window);
    mark_identities(g, signs_known ? solvable : degenerate, sums, blocks);
    if (signs_known)
        return;

    void *sum_x = field_alloc(f, arena, blocks), *sum_y = field_alloc(f, arena, blocks);
    group_to_xy(g, arena, sum_x, sum_y, sums, blocks);
    void *x = load_x_coordinates(job, subbatches.member_rows, subbatches.size * subbatches.width);
    if (randomized && z.values) {
        lane_mask *infinite = ARENA_ALLOC(arena, lane_mask, randomized);
        randomize_x_coordinates(job, field_block(f, x, blocks), infinite,
                                subbatches.member_rows + subbatches.width, randomized, z, options);
        for (size_t b = 0; b < randomized; b++)
            degenerate[b % blocks] |= infinite[b];
    }
    if (options->method == BATCHSIG_METHOD_N) {
        search_signs(job, solvable, x, sum_x, subbatches.size, blocks);
        return;
    }

    void *c = compute_y_constants(job, x, subbatches.size * blocks),
         *a = field_alloc(f, arena, blocks);
    field_fill(f, a, g->params->constant[WEIERSTRASS_A], blocks);
    size_t max_count = max_size((RING_BYTES / f->ops->block_size) >> subbatches.size, 2);
    for (size_t first = 0, tile_size; first < blocks; first += tile_size) {
        arena_mark mark = arena->top;
        tile_size = balanced_chunk_size(blocks - first, max_count);
        sign_problem problem = {.r = ring_create(f, arena, tile_size),
                                .size = subbatches.size,
                                .sum_x = field_block(f, sum_x, first),
                                .sum_y = field_block(f, sum_y, first),
                                .a = a,
                                .solvable = solvable + first,
                                .degenerate = degenerate + first};
        for (size_t k = 0; k < subbatches.size; k++) {
            problem.x[k] = field_block(f, x, k * blocks + first);
            problem.c[k] = field_block(f, c, k * blocks + first);
        }
        solve_symbolically(g, &problem, options->method);
        arena_release(arena, mark);
    }
}

/* Checks `count` subbatches of `size` consecutive `rows`, and appends the rows of the failed ones
 * to the queue. */
static void check_tile(job_state *job, const uint32_t *rows, size_t count, size_t size,
                       const batchsig_options *options, randomizer_list z) {
    arena_mark mark = job->arena.top;
    size_t lanes = job->g->lanes, blocks = group_blocks(job->g, count), width = blocks * lanes;
    uint32_t *members = ARENA_ALLOC(&job->arena, uint32_t, size *width);
    lane_mask *solvable = ARENA_ALLOC_ZEROED(&job->arena, lane_mask, blocks);
    lane_mask *degenerate = ARENA_ALLOC_ZEROED(&job->arena, lane_mask, blocks);
    for (size_t i = 0; i < width; i++) /* Idle lanes repeat the last subbatch. */
        for (size_t k = 0; k < size; k++)
            members[k * width + i] = rows[min_size(i, count - 1) * size + k];
    solve_subbatches(job, solvable, degenerate, (subbatch_table){members, size, width}, options, z);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < size && !(degenerate[i / lanes] >> i % lanes & 1); k++) {
            if (solvable[i / lanes] >> i % lanes & 1)
                set_verdict(job, members[k * width + i], true);
            else
                job->queue[job->counters.queued++] = members[k * width + i];
        }
    }
    job->counters.checks += count;
    arena_release(&job->arena, mark);
}

void check_subbatches(job_state *job, const batchsig_options *options, randomizer_list z) {
    const uint32_t *rows = job->queue;
    size_t total = job->counters.queued, lanes = job->g->lanes;
    job->counters.queued = 0;
    for (size_t remaining = total, count, size; remaining;
         remaining -= count * size, rows += count * size) {
        /* The remainder forms one smaller subbatch. */
        size = min_size(options->group_size, remaining);
        size_t max_count = divide_up(TILE_ROWS, size * lanes);
        count =
            min_size(balanced_chunk_size(group_blocks(job->g, remaining / size), max_count) * lanes,
                     remaining / size);
        check_tile(job, rows, count, size, options, z);
    }
}
