/* Computes short MSMs one at a time. Their additions fill the lanes, because the terms of all
 * windows are summed at once, and only the doublings run on one lane. */
#include "pairing/pairing.h"

enum {
    WIDTH = 4,
    MAX_TERMS = 48, /* Pippenger's method is faster for more terms. */
};

/* Returns the sums of each window of the first GLV half of `terms`, and then of the second half. */
static point_ref *sum_windows(const group *g, memory_arena *arena, const term_list *terms,
                              unsigned windows) {
    static const word zero[MAX_WORDS];
    size_t entries = count_entries(g, WIDTH), stride = round_up(terms->count, g->lanes);
    void *table = alloc_affines(g, arena, terms->count * entries);
    fill_multiples(g, arena, table, terms->points, terms->count, entries, nullptr);
    uint8_t widths[MAX_WINDOWS];
    memset(widths, WIDTH, windows);
    window_layout layout = {.words = terms->words,
                            .windows = windows,
                            .widths = widths,
                            .entry_size = g->ops->affine_size,
                            .zero = identity_ref(g)};
    point_ref *refs = ARENA_ALLOC(arena, point_ref, 2 * windows * stride);
    for (size_t half = 0; half < 2; half++) {
        const word *values = half ? terms->lambda_scalars : terms->scalars;
        for (size_t first = 0; first < terms->count; first += g->lanes) {
            point_ref tables[MAX_LANES];
            const word *scalars[MAX_LANES];
            for (size_t lane = 0, i = first; lane < g->lanes; lane++, i++) {
                tables[lane] = (point_ref)table + i * entries * g->ops->affine_size;
                tables[lane] |= half && i < terms->count && terms->lambda_negated[i];
                scalars[lane] = i < terms->count ? values + i * terms->words : zero;
            }
            g->ops->select_entries(refs + half * windows * stride + first, stride, tables, scalars,
                                   &layout);
        }
    }
    uint32_t *starts = ARENA_ALLOC_ZEROED(arena, uint32_t, 2 * windows + 1), count = 0;
    for (size_t window = 0; window < 2 * windows; starts[++window] = count)
        for (size_t i = window * stride; i < window * stride + terms->count; i++)
            if (refs[i] != identity_ref(g))
                refs[count++] = refs[i];
    point_ref *sums = ARENA_ALLOC(arena, point_ref, 2 * windows);
    add_segments(g, arena, sums, refs, (segment_list){starts, 2 * windows});
    return sums;
}

/* Sets the first lane of `block` to the sum of `terms`, which is not empty. */
static void msm_by_window_sums(const group *g, memory_arena *arena, void *block, term_list terms) {
    const group *serial = g->serial;
    arena_mark mark = arena->top;
    terms = split_terms(g, arena, terms);
    word all_bits[MAX_WORDS] = {0};
    for (size_t i = 0; i < terms.count * terms.words; i++)
        all_bits[i % terms.words] |= terms.scalars[i] | terms.lambda_scalars[i];
    unsigned windows = count_windows(words_bit_length_var(all_bits, terms.words), WIDTH);
    const point_ref *halves = sum_windows(g, arena, &terms, windows);
    void *joined = load_points(g, arena, g, halves + windows, windows);
    group_endomorphism(g, joined, group_blocks(g, windows), false);
    group_add_refs(g, arena, joined, false, halves, windows);
    void *sums = alloc_points(serial, arena, windows),
         *total = point_block(serial, sums, windows - 1);
    group_to_serial(g, sums, joined, windows);
    for (size_t window = windows - 1; window--;) {
        serial->ops->double_n(serial, total, 1, WIDTH, nullptr);
        serial->ops->add(serial, total, point_block(serial, sums, window), 1, false);
    }
    group_from_serial(g, block, total);
    arena_release(arena, mark);
}

void msm_segments_with_tail(const group *g, memory_arena *arena, point_ref *sums, term_list terms,
                            segment_list segments) {
    void *block = alloc_points(g, arena, 1);
    size_t tail = segments.count % g->lanes;
    /* Two sums share a block unless they have enough terms to fill the lanes by themselves. */
    if (tail > 2 || (tail == 2 && terms.count - segments.starts[segments.count - 2] <= g->lanes))
        tail = 0;
    for (; tail--; segments.count--) {
        size_t first = segments.starts[segments.count - 1], count = terms.count - first;
        if (!count || count > MAX_TERMS)
            break;
        msm_by_window_sums(g, arena, block,
                           make_term_list(terms.points + first, terms.scalars + first * terms.words,
                                          terms.words, terms.bits, count));
        store_points(g, arena, sums + segments.count - 1, nullptr, alloc_affines(g, arena, 1),
                     block, 1);
        terms.count = first;
    }
    if (segments.count)
        msm_segments(g, arena, sums, terms, segments);
}
