/* Straus's method, which builds a small table for each point, and shares one chain of doublings
 * among the terms of a sum. */
#include "multiply/naf.h"
#include "multiply/tau.h"

enum { MAX_TABLE_BYTES = 1 << 20 };

/* Sets `sum` to the sum of 2^(i shift) times lane i of the blocks `points`, for i < count. */
static void sum_shifted(const group *g, serial_point *sum, const void *points, size_t count,
                        unsigned shift) {
    const group *serial = g->serial;
    serial_point lanes[MAX_LANES];
    for (size_t i = count; i--;) {
        size_t lane = i % g->lanes;
        if (i + 1 == count || lane + 1 == g->lanes)
            group_to_serial(g, lanes, point_block(g, points, i / g->lanes), lane + 1);
        if (i + 1 == count) {
            memcpy(sum, point_block(serial, lanes, lane), serial->ops->point_size);
            continue;
        }
        serial->ops->double_n(serial, sum, 1, shift, nullptr);
        serial->ops->add(serial, sum, point_block(serial, lanes, lane), 1, false);
    }
}

void sum_lanes(const group *g, serial_point *sum, const void *block, unsigned shift) {
    sum_shifted(g, sum, block, g->lanes, shift);
}

/* The additions of each block in each window: one run, or one run per GLV half for split lists. */
typedef struct {
    ref_run *runs; /* These are indexed by window, half and block. */
    size_t windows, halves, blocks;
    size_t capacity;              /* The maximum number of steps in a run. */
    unsigned width, lowest_width; /* The lowest window may be narrower than the others. */
} schedule;

/* Returns the tables of `list`, and builds them if it has none. */
static const void *get_tables(const group *g, memory_arena *arena, const term_list *list,
                              unsigned width, const void *twists) {
    if (list->tables)
        return list->tables;
    void *tables = alloc_affines(g, arena, list->count * count_entries(g, width));
    if (list->tau_adic)
        fill_tau_multiples(g, arena, tables, list->points, list->count, width);
    else
        fill_multiples(g, arena, tables, list->points, list->count, count_entries(g, width),
                       twists);
    return tables;
}

/* Builds the tables of `list`, and appends its terms to the runs of `plan`. Both GLV halves use the
 * same table. */
static void append_list(const group *g, memory_arena *arena, const schedule *plan,
                        const term_list *list, const void *twists) {
    static const word zero[MAX_WORDS];
    size_t entries = count_entries(g, plan->width), per_window = plan->halves * plan->blocks;
    size_t steps = divide_up(list->count, plan->blocks * g->lanes);
    const void *table = get_tables(g, arena, list, plan->width, twists);
    uint8_t widths[MAX_WINDOWS];
    window_layout layout = {.words = list->words,
                            .windows = count_windows(list->bits, plan->width),
                            .widths = widths,
                            .entry_size = g->ops->affine_size,
                            .zero = identity_ref(g)};
    memset(widths, (int)plan->width, layout.windows);
    widths[0] = (uint8_t)plan->lowest_width;
    for (size_t half = 0; half < plan->halves; half++) {
        const word *values = half ? list->lambda_scalars : list->scalars;
        const ref_run *runs = plan->runs + half * plan->blocks;
        for (size_t step = 0, i = 0; step < steps; step++) {
            for (size_t b = 0; b < plan->blocks; b++) {
                point_ref tables[MAX_LANES];
                const word *scalars[MAX_LANES];
                for (size_t lane = 0; lane < g->lanes; lane++, i++) {
                    tables[lane] = (point_ref)table + i * entries * g->ops->affine_size;
                    tables[lane] |= half && i < list->count && list->lambda_negated[i];
                    scalars[lane] = i < list->count ? values + i * list->words : zero;
                }
                g->ops->select_entries(
                    (point_ref *)runs[b].refs + (runs[b].steps + step) * g->lanes,
                    per_window * plan->capacity * g->lanes, tables, scalars, &layout);
            }
        }
    }
    for (size_t i = 0; i < layout.windows * per_window; i++)
        plan->runs[i].steps += steps;
}

/* Does the work of append_list for a tau-adic `list`, which must be the only list. */
static void append_expansion(const group *g, memory_arena *arena, const schedule *plan,
                             const term_list *list, tau_expansion expansion) {
    size_t affine_size = g->ops->affine_size,
           table_size = count_entries(g, plan->width) * affine_size;
    size_t per_window = plan->blocks * plan->capacity * g->lanes, i = 0;
    const void *tables = get_tables(g, arena, list, plan->width, nullptr);
    for (size_t step = 0; step < plan->capacity; step++) {
        for (size_t b = 0; b < plan->blocks; b++) {
            for (size_t lane = 0; lane < g->lanes; lane++, i++) {
                point_ref *refs = (point_ref *)plan->runs[b].refs + step * g->lanes + lane;
                point_ref table_base = (point_ref)tables + i * table_size - affine_size;
                for (size_t window = 0; window < expansion.windows; window++) {
                    size_t digit =
                        i < list->count ? expansion.digits[i * expansion.stride + window] : 0;
                    point_ref choices[] = {table_base + digit / 2 * affine_size + digit % 2,
                                           identity_ref(g)};
                    refs[window * per_window] = choices[!digit];
                }
            }
        }
    }
    for (i = 0; i < expansion.windows * plan->blocks; i++)
        plan->runs[i].steps = plan->capacity;
}

/* Builds the tables of `lists`, and returns the additions that distribute their terms over the
 * lanes of `blocks` blocks. If `narrow_lowest` is set, the partial window is the lowest instead of
 * the highest, which saves doublings. That needs a single list, in powers of two. */
static schedule build_schedule(const group *g, memory_arena *arena, size_t blocks,
                               const term_list *lists, size_t list_count, unsigned width,
                               const void *twists, bool narrow_lowest) {
    schedule plan = {.halves = lists[0].lambda_scalars ? 2 : 1,
                     .blocks = blocks,
                     .capacity = count_terms(lists, list_count, blocks * g->lanes),
                     .width = choose_straus_width(g, width)};
    plan.lowest_width = narrow_lowest ? lists[0].bits % plan.width + 1 : plan.width;
    tau_expansion expansion = {.windows = count_windows(lists[0].bits, plan.width)};
    if (lists[0].tau_adic)
        expansion = expand_in_tau(g, arena, lists, plan.width);
    plan.windows = expansion.windows;
    size_t total = plan.windows * plan.halves * blocks;
    point_ref *refs = ARENA_ALLOC(arena, point_ref, total * plan.capacity * g->lanes);
    plan.runs = ARENA_ALLOC(arena, ref_run, total);
    for (size_t i = 0; i < total; i++)
        plan.runs[i] = (ref_run){refs + i * plan.capacity * g->lanes, 0};
    if (lists[0].tau_adic)
        append_expansion(g, arena, &plan, lists, expansion);
    else
        for (size_t l = 0; l < list_count; l++)
            append_list(g, arena, &plan, lists + l, twists);
    return plan;
}

void msm_straus_per_lane(const group *g, memory_arena *arena, void *sums, size_t blocks,
                         const term_list *lists, size_t list_count, unsigned width,
                         const void *twists) {
    if (!width && !twists && prefers_naf(g, blocks, lists, list_count)) {
        msm_naf(g, arena, sums, blocks, lists, list_count, nullptr);
        return;
    }
    arena_mark mark = arena->top;
    /* An explicit width keeps the textbook's windows, whose operations the experiments count. */
    bool narrow_lowest = !width && list_count == 1 && !lists[0].tau_adic;
    schedule plan =
        build_schedule(g, arena, blocks, lists, list_count, width, twists, narrow_lowest);
    size_t windows = plan.windows, total = windows * plan.halves * blocks;

    /* Long runs are summed for all windows at once, so that add_runs gets many blocks. */
    void *window_sums = plan.capacity > 2 ? alloc_points(g, arena, total) : nullptr;
    if (window_sums)
        g->ops->add_runs(g, arena, window_sums, true, plan.runs, total);
    /* The sums are divided by lambda while half 1 is added. The halves alternate in going first, so
     * that each window needs only one endomorphism, and half 0 comes last. */
    for (size_t window = windows; window--;) {
        unsigned shift = window + 1 == windows ? 0 : window ? plan.width : plan.lowest_width;
        if (lists[0].tau_adic)
            while (shift--)
                group_endomorphism(g, sums, blocks, false);
        else
            g->ops->double_n(g, sums, blocks, shift, twists);
        for (size_t pass = 0; pass < plan.halves; pass++) {
            size_t half = (window + pass + 1) % plan.halves;
            size_t offset = (window * plan.halves + half) * blocks;
            bool overwrite = window + 1 == windows && !pass;
            if (pass)
                group_endomorphism(g, sums, blocks, half);
            if (!window_sums)
                g->ops->add_runs(g, arena, sums, overwrite, plan.runs + offset, blocks);
            else if (overwrite)
                memcpy(sums, point_block(g, window_sums, offset), blocks * g->ops->point_size);
            else
                g->ops->add(g, sums, point_block(g, window_sums, offset), blocks, false);
        }
    }
    arena_release(arena, mark);
}

void msm_straus_per_lane_pair(const group *g, memory_arena *arena, void *sums, term_list list,
                              unsigned width) {
    /* A table serves only one short scalar, so a wider window would not pay for its entries. */
    enum { DEFAULT_WIDTH = 4 };
    arena_mark mark = arena->top;
    list = flatten_split_terms(g, arena, list);
    DEBUG_ASSERT(list.count == g->lanes);
    msm_straus_per_lane(g, arena, sums, 1, &list, 1, width ? width : DEFAULT_WIDTH, nullptr);
    const field *f = &g->f;
    void *upper_half = alloc_points(g, arena, 1);
    size_t words = element_words(f), half = g->lanes / 2;
    for (size_t k = 0; k < g->ops->coordinates; k++) {
        word values[MAX_LANES * MAX_ELEMENT_WORDS];
        f->ops->store(f, values, words, coordinate_at(g, sums, 0, k), g->lanes, MONTGOMERY_FORM);
        words_copy(values, values + half * words, half * words);
        f->ops->load(f, coordinate_at(g, upper_half, 0, k), values, words, g->lanes,
                     MONTGOMERY_FORM);
    }
    g->ops->add(g, sums, upper_half, 1, false);
    arena_release(arena, mark);
}

/* Sets `sum` to the MSM of plain `lists`, with one window in each lane instead of one term. No lane
 * is idle for lack of terms, and the doublings run on one lane, where they are faster. */
static void sum_by_windows(const group *g, memory_arena *arena, serial_point *sum,
                           const term_list *lists, size_t list_count, unsigned width) {
    arena_mark mark = arena->top;
    schedule plan = build_schedule(g, arena, 1, lists, list_count, width, nullptr, false);
    size_t lanes = g->lanes, blocks = group_blocks(g, plan.windows);
    size_t block_capacity = plan.capacity * lanes * lanes;
    point_ref *refs = ARENA_ALLOC(arena, point_ref, blocks * block_capacity);
    ref_run *runs = ARENA_ALLOC(arena, ref_run, blocks);
    for (size_t i = 0; i < blocks * block_capacity; i++)
        refs[i] = identity_ref(g);
    /* No run may be shorter than the next one, so `steps` only grows. */
    for (size_t window = plan.windows, steps = 1; window--;) {
        point_ref *block_refs = refs + window / lanes * block_capacity;
        size_t count = 0;
        for (size_t i = 0; i < plan.runs[window].steps * lanes; i++) {
            point_ref ref = block_refs[count * lanes + window % lanes] = plan.runs[window].refs[i];
            count += ref != identity_ref(g);
        }
        steps = max_size(steps, count);
        runs[window / lanes] = (ref_run){block_refs, steps};
    }
    void *window_sums = alloc_points(g, arena, blocks);
    g->ops->add_runs(g, arena, window_sums, true, runs, blocks);
    sum_shifted(g, sum, window_sums, plan.windows, plan.width);
    arena_release(arena, mark);
}

/* Sets `sum` to the MSM of `lists`, whose tables fit in the cache. */
static void sum_slices(const group *g, memory_arena *arena, serial_point *sum,
                       const term_list *lists, size_t list_count, unsigned width) {
    /* On a Weierstrass curve, one window in each lane leaves too few blocks for affine
     * additions. */
    if (g->lanes > 1 && !g->ops->weierstrass && !lists[0].lambda_scalars) {
        sum_by_windows(g, arena, sum, lists, list_count, width);
        return;
    }
    arena_mark mark = arena->top;
    void *lane_sums = alloc_points(g, arena, 1);
    msm_straus_per_lane(g, arena, lane_sums, 1, lists, list_count, width, nullptr);
    sum_lanes(g, sum, lane_sums, 0);
    arena_release(arena, mark);
}

static term_list slice_terms(term_list list, size_t first, size_t max_count) {
    list.points += first;
    list.scalars += first * list.words;
    list.count = min_size(max_count, list.count - first);
    if (list.lambda_scalars) {
        list.lambda_scalars += first * list.words;
        list.lambda_negated += first;
    }
    return list;
}

void msm_separately(const group *g, memory_arena *arena, void *sums, bool overwrite, size_t blocks,
                    const term_list *list, unsigned width) {
    arena_mark mark = arena->top;
    void *product = alloc_points(g, arena, 1);
    for (size_t b = 0; b * g->lanes < list->count; b++) {
        term_list slice = slice_terms(*list, b * g->lanes, g->lanes);
        if (list->tables)
            slice.tables = affine_at(g, list->tables, b * g->lanes * count_entries(g, width));
        void *sum = point_block(g, sums, b % blocks);
        bool is_first = overwrite && b < blocks;
        msm_straus_per_lane(g, arena, is_first ? sum : product, 1, &slice, 1, width, nullptr);
        if (!is_first)
            g->ops->add(g, sum, product, 1, false);
    }
    arena_release(arena, mark);
}

void msm_straus(const group *g, memory_arena *arena, serial_point *sum, const term_list lists[2],
                unsigned width) {
    size_t table_size = count_entries(g, choose_straus_width(g, width)) * g->ops->affine_size;
    size_t max_count = round_up(divide_up(MAX_TABLE_BYTES / 2, table_size), g->lanes);
    for (size_t first = 0; first < max_size(lists[0].count, lists[1].count); first += max_count) {
        term_list slices[2];
        size_t slice_count = 0;
        for (const term_list *list = lists; list < lists + 2; list++)
            if (first < list->count)
                slices[slice_count++] = slice_terms(*list, first, max_count);
        serial_point part;
        sum_slices(g, arena, first ? &part : sum, slices, slice_count, width);
        if (first)
            g->serial->ops->add(g->serial, sum, &part, 1, false);
    }
}
