/* The baselines of the papers, which verify one row at a time on one lane. */
#include "method/method.h"
#include "multiply/tau.h"

/* Fills `table` with the multiples of `point` that Straus's method selects with digits of
 * `width`. */
static void fill_table(job_state *job, void *table, point_ref point, unsigned width) {
    const group *g = job->g;
    if (g->params->koblitz)
        fill_tau_multiples(g, &job->arena, table, &point, 1, width);
    else
        fill_multiples(g, &job->arena, table, &point, 1, count_entries(g, width), nullptr);
}

/* Verifies `row`. `tables` is nullptr, or has the table of the row's key and then that of G. */
static void verify_row(job_state *job, uint32_t row, const void *tables, unsigned width,
                       bool separate_multiplications) {
    const group *g = job->g;
    arena_mark mark = job->arena.top;
    size_t words = job->order->words;
    point_ref bases[] = {job->keys[job->key_indices[row]], generator_ref(job->group_ctx)};
    word scalars[2 * MAX_WORDS];
    words_copy(scalars, scalar_at(job, job->v, row), words);
    words_copy(scalars + words, scalar_at(job, job->u, row), words);
    term_list list =
        make_term_list(bases, scalars, words, job->order->bits, 2u - job->without_generator);
    list.tau_adic = g->params->koblitz; /* Cheon and Lee's baseline uses tau-adic scalars. */
    list.tables = tables;
    void *point = alloc_points(g, &job->arena, 1);
    if (separate_multiplications)
        msm_separately(g, &job->arena, point, true, 1, &list, width);
    else
        msm_straus_per_lane(g, &job->arena, point, 1, &list, 1, width, nullptr);
    check_results(job, point, &row, 1);
    arena_release(&job->arena, mark);
}

void verify_by_textbook(job_state *job, const batchsig_options *options) {
    arena_mark mark = job->arena.top;
    unsigned width = choose_straus_width(job->g, options->window);
    size_t count = job->counters.pending, entries = count_entries(job->g, width);
    uint32_t *rows = list_pending_rows(job);
    void *tables = nullptr;
    if (options->key_tables && count) {
        /* The rows of each key become adjacent, so only one key's table exists at a time. */
        sort_by_key(job, rows, count);
        tables = alloc_affines(job->g, &job->arena, 2 * entries);
        fill_table(job, affine_at(job->g, tables, entries), generator_ref(job->group_ctx), width);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t key = job->key_indices[rows[i]];
        if (tables && (!i || key != job->key_indices[rows[i - 1]]))
            fill_table(job, tables, job->keys[key], width);
        verify_row(job, rows[i], tables, width, options->separate_multiplications);
    }
    arena_release(&job->arena, mark);
}
