/* Lifts, filters and randomizes nonce points of which only the x-coordinate is known. */
#include "method/ecdsa/x_only.h"

#include "field/jacobi.h"

enum { TILE_ROWS = 512 };

void *load_x_coordinates(job_state *job, const uint32_t *rows, size_t count) {
    const field *f = &job->g->f;
    void *x = field_alloc(f, &job->arena, field_blocks(f, count));
    word *values = ARENA_ALLOC(&job->arena, word, count * f->words);
    for (size_t i = 0; i < count; i++)
        words_copy(values + i * f->words, scalar_at(job, job->x_coordinates, rows[i]), f->words);
    f->ops->load(f, x, values, f->words, count, MONTGOMERY_FORM);
    return x;
}

void *compute_y_constants(job_state *job, const void *x, size_t blocks) {
    const field *f = &job->g->f;
    void *c = field_alloc(f, &job->arena, blocks);
    f->ops->square(f, c, x, blocks);
    if (is_binary(job->g)) {
        f->ops->invert_var(f, &job->arena, c, blocks);
        for (size_t b = 0; b < blocks; b++)
            f->ops->mul(f, field_block(f, c, b), field_block(f, c, b),
                        job->g->constant[WEIERSTRASS_B], 1);
        f->ops->add(f, c, c, x, blocks);
    }
    field_add_to_each(f, c, job->g->constant[WEIERSTRASS_A], blocks);
    if (!is_binary(job->g)) {
        f->ops->mul(f, c, c, x, blocks);
        field_add_to_each(f, c, job->g->constant[WEIERSTRASS_B], blocks);
    }
    return c;
}

/* Lifts `count` `rows`, and stores their points in `nonce_affines`. It appends the rows with
 * exactly one valid x to `filtered_rows`, and returns their number. */
static size_t lift_tile(job_state *job, uint32_t *filtered_rows, void *nonce_affines,
                        const uint32_t *rows, size_t count) {
    const group *g = job->g;
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t words = job->order->words, total = 0, lifted = 0;
    size_t max_count = count * (((size_t)1 << g->params->cofactor_bits) + 1);
    word *x = ARENA_ALLOC(arena, word, (max_count + 1) * words);
    size_t *ends = ARENA_ALLOC(arena, size_t, count);
    point_request *requests = ARENA_ALLOC(arena, point_request, max_count);
    void *candidates = alloc_affines(g, arena, max_count);
    for (size_t i = 0; i < count; ends[i++] = total) {
        words_copy(x + total * words, scalar_at(job, job->r, rows[i]), words);
        do {
            requests[total] =
                (point_request){x + total * words, affine_at(g, candidates, total), 0, 0};
            total++;
        } while (get_next_x_candidate(job, x + total * words, x + (total - 1) * words));
    }
    g->ops->lift(g, requests, total);
    for (size_t i = 0, offset = 0; i < count; i++) {
        size_t valid_count = 0, valid_index = 0;
        for (; offset < ends[i]; offset++) {
            valid_count += requests[offset].is_valid;
            valid_index = requests[offset].is_valid ? offset : valid_index;
        }
        if (valid_count != 1)
            continue;
        void *affine = memcpy(affine_at(g, nonce_affines, lifted), requests[valid_index].affine,
                              g->ops->affine_size);
        job->nonces[rows[i]] = (point_ref)affine;
        words_copy(scalar_at(job, job->x_coordinates, rows[i]), requests[valid_index].coordinates,
                   words);
        filtered_rows[lifted++] = rows[i];
    }
    arena_release(arena, mark);
    return lifted;
}

void lift_nonces(job_state *job) {
    size_t total = job->counters.queued, filtered_count = 0;
    void *affines = alloc_affines(job->g, &job->arena, total);
    job->x_coordinates = ARENA_ALLOC(&job->arena, word, job->count * job->order->words);
    for (size_t first = 0; first < total; first += TILE_ROWS)
        filtered_count +=
            lift_tile(job, job->queue + filtered_count, affine_at(job->g, affines, filtered_count),
                      job->queue + first, min_size(TILE_ROWS, total - first));
    job->counters.queued = filtered_count;
}

/* Returns a mask of nonzero squares for each of the `blocks` of `values`, which it may overwrite.
 * In rare cases a mask may omit a square. */
static const lane_mask *find_squares(job_state *job, void *values, size_t blocks) {
    const field *f = &job->g->f;
    size_t lanes = job->g->lanes;
    lane_mask *squares = ARENA_ALLOC_ZEROED(&job->arena, lane_mask, blocks);
    /* Euler's criterion takes cubic time in the word count, but runs on all lanes at once. */
    if (lanes == 1 || (lanes == 4 && f->words > 4)) {
        word *numbers = ARENA_ALLOC(&job->arena, word, blocks * lanes * f->words);
        f->ops->store(f, numbers, f->words, values, blocks * lanes, MONTGOMERY_FORM);
        for (size_t i = 0; i < blocks * lanes; i++)
            squares[i / lanes] |=
                (lane_mask)is_proven_square_var(numbers + i * f->words, f->modulus, f->words)
                << i % lanes;
        return squares;
    }
    void *one = field_alloc(f, &job->arena, 1);
    field_broadcast(f, one, (const word[MAX_WORDS]){1});
    f->ops->pow(f, values, values, blocks, job->g->params->character_exponent);
    for (size_t b = 0; b < blocks; b++) {
        f->ops->sub(f, field_block(f, values, b), field_block(f, values, b), one, 1);
        squares[b] = f->ops->is_zero(f, field_block(f, values, b));
    }
    return squares;
}

/* An r that is not on the curve is on its twist, where it may have small order and survive its
 * randomizer. Each row gets its own Legendre symbol, because one symbol for the product over a
 * subbatch would miss a pair of such r. */
void filter_on_curve(job_state *job) {
    const field *f = &job->g->f;
    size_t filtered_count = 0, lanes = job->g->lanes;
    if (is_binary(job->g)) { /* The subgroup test of a binary curve needs y. */
        lift_nonces(job);
        return;
    }
    job->x_coordinates = job->r;
    for (size_t first = 0; first < job->counters.queued; first += TILE_ROWS) {
        arena_mark mark = job->arena.top;
        const uint32_t *rows = job->queue + first;
        size_t count = min_size(TILE_ROWS, job->counters.queued - first);
        size_t blocks = field_blocks(f, count);
        void *c = compute_y_constants(job, load_x_coordinates(job, rows, count), blocks);
        const lane_mask *squares = find_squares(job, c, blocks);
        for (size_t b = 0, i = 0; b < blocks; b++) {
            word other[MAX_WORDS];
            lane_mask square = squares[b];
            for (size_t lane = 0; lane < lanes && i < count; lane++, i++)
                if (square >> lane & 1 &&
                    !get_next_x_candidate(job, other, scalar_at(job, job->r, rows[i])))
                    job->queue[filtered_count++] = rows[i];
        }
        arena_release(&job->arena, mark);
    }
    job->counters.queued = filtered_count;
}

/* Sets the points of `list` to new affines with the coordinates `x` and `y`. `points` is
 * scratch. */
static void set_points(const group *g, memory_arena *arena, term_list *list, void *points,
                       const void *x, const void *y) {
    void *bases = alloc_affines(g, arena, list->count);
    point_ref *refs = ARENA_ALLOC(arena, point_ref, list->count);
    group_from_xy(g, points, x, y, list->count / g->lanes);
    group_to_affines(g, arena, bases, g->ops->affine_size, points, list->count);
    for (size_t i = 0; i < list->count; i++)
        refs[i] = (point_ref)affine_at(g, bases, i);
    list->points = refs;
}

/* Computes x(z R) as x / denominator, by the seminumeric method. With c = y^2, the point (c x, c^2)
 * lies on a twist that is isomorphic to the curve, and the x of its multiples is scaled by c. */
static void multiply_on_twist(job_state *job, void *x, void *denominator, term_list list,
                              unsigned window) {
    const group *g = job->g;
    const field *f = &g->f;
    size_t blocks = list.count / g->lanes;
    void *c = compute_y_constants(job, x, blocks), *points = alloc_points(g, &job->arena, blocks);
    f->ops->mul(f, x, x, c, blocks);
    f->ops->square(f, denominator, c, blocks);
    set_points(g, &job->arena, &list, points, x, denominator);
    msm_straus_per_lane(g, &job->arena, points, blocks, &list, 1, window, c);
    for (size_t b = 0; b < blocks; b++) {
        memcpy(field_block(f, x, b), coordinate_at(g, points, b, COORDINATE_X), f->ops->block_size);
        f->ops->square(f, field_block(f, denominator, b), coordinate_at(g, points, b, COORDINATE_Z),
                       1);
    }
    f->ops->mul(f, denominator, denominator, c, blocks);
}

/* Computes x(z R) as x / denominator over a binary field, where (x, 0) lies on the curve whose
 * coefficient is a + c instead of a. Addition depends on that coefficient, so each block gets its
 * own group. */
static void multiply_on_binary_twist(job_state *job, void *x, void *denominator, term_list list,
                                     unsigned window) {
    const field *f = &job->g->f;
    size_t lanes = job->g->lanes, blocks = list.count / lanes;
    void *c = compute_y_constants(job, x, blocks), *point = alloc_points(job->g, &job->arena, 1);
    group *twist = memcpy(ARENA_ALLOC(&job->arena, group, 1), job->g, sizeof *twist);
    curve_params params = *twist->params;
    params.a_kind = A_IS_ANY;
    twist->params = &params;
    field_fill(f, denominator, (const word[MAX_WORDS]){0}, blocks);
    list.count = lanes;
    for (size_t b = 0; b < blocks; b++, list.scalars += lanes * list.words) {
        void *block_x = field_block(f, x, b), *block_z = field_block(f, denominator, b);
        void *a = twist->constant[WEIERSTRASS_A];
        f->ops->add(f, a, job->g->constant[WEIERSTRASS_A], field_block(f, c, b), 1);
        set_points(twist, &job->arena, &list, point, block_x, block_z);
        msm_straus_per_lane(twist, &job->arena, point, 1, &list, 1, window, a);
        memcpy(block_x, coordinate_at(twist, point, 0, COORDINATE_X), f->ops->block_size);
        memcpy(block_z, coordinate_at(twist, point, 0, COORDINATE_Z), f->ops->block_size);
    }
}

void randomize_x_coordinates(job_state *job, void *x, lane_mask *infinite, const uint32_t *rows,
                             size_t blocks, randomizer_list z, const batchsig_options *options) {
    const field *f = &job->g->f;
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t count = blocks * job->g->lanes, z_words = randomizer_words(z);
    void *denominator = field_alloc(f, arena, blocks);
    word *scalars = ARENA_ALLOC(arena, word, count * z_words);
    for (size_t i = 0; i < count; i++)
        words_copy(scalars + i * z_words, z.values + rows[i] * z_words, z_words);
    if (options->ladder)
        montgomery_ladder(job->g, arena, x, denominator, scalars, z.bits, blocks);
    else
        (is_binary(job->g) ? multiply_on_binary_twist : multiply_on_twist)(
            job, x, denominator, make_term_list(nullptr, scalars, z_words, z.bits, count),
            options->window ? options->window : 4);
    for (size_t b = 0; b < blocks; b++)
        infinite[b] = f->ops->is_zero(f, field_block(f, denominator, b));
    f->ops->invert_var(f, arena, denominator, blocks);
    f->ops->mul(f, x, x, denominator, blocks);
    arena_release(arena, mark);
}
