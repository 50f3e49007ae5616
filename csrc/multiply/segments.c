/* Implements segmented sums, by splitting segments into pieces of similar length that fill the
 * lanes. */
#include "multiply/segments.h"

#include "base/sort.h"
#include "multiply/buckets.h"
#include "multiply/sparse.h"

enum {
    MAX_ADDED_TERMS = 16,
    /* Pieces are shorter if that gives this many blocks, so that their additions are affine. */
    AFFINE_BLOCKS = 32,
    TILE_TERMS = 32,          /* The number of terms per lane in a tile. */
    MIN_PIPPENGER_TERMS = 12, /* A segment with more terms per lane uses Pippenger's method. */
};

segment_split split_segments(memory_arena *arena, segment_list segments, size_t max_piece_size,
                             size_t max_split_size) {
    size_t limit = segments.count + segments.starts[segments.count] / max_piece_size, count = 0;
    uint32_t *starts = ARENA_ALLOC(arena, uint32_t, limit + 1),
             *sizes = ARENA_ALLOC(arena, uint32_t, limit);
    uint32_t *firsts = ARENA_ALLOC(arena, uint32_t, segments.count + 1);
    for (size_t i = 0; i < segments.count; i++) {
        size_t offset = segments.starts[i], end = segments.starts[i + 1];
        size_t step = end - offset > max_split_size ? end - offset : max_piece_size;
        for (firsts[i] = (uint32_t)count; offset < end; offset += step, count++) {
            starts[count] = (uint32_t)offset;
            sizes[count] = (uint32_t)min_size(step, end - offset);
        }
    }
    starts[count] = segments.starts[segments.count];
    firsts[segments.count] = (uint32_t)count;
    uint32_t *order = ARENA_ALLOC(arena, uint32_t, count);
    sort_descending(arena, order, sizes, count, 0);
    return (segment_split){{starts, count}, {firsts, segments.count}, sizes, order};
}

static void add_each(const group *g, memory_arena *arena, point_ref *sums, const point_ref *points,
                     segment_list segments) {
    size_t total = segments.starts[segments.count];
    point_ref *bucket_refs = ARENA_ALLOC(arena, point_ref, total);
    for (size_t i = 0; i < segments.count; i++)
        for (size_t offset = segments.starts[i]; offset < segments.starts[i + 1]; offset++)
            bucket_refs[offset] = 2 * i;
    sum_buckets(g, arena, sums, alloc_affines(g, arena, segments.count), segments.count,
                &(bucket_assignment){points, bucket_refs, total}, 1);
}

void add_segments(const group *g, memory_arena *arena, point_ref *sums, const point_ref *points,
                  segment_list segments) {
    size_t piece_size = segments.starts[segments.count] / (AFFINE_BLOCKS * g->lanes);
    if (piece_size < 2 || piece_size > MAX_ADDED_TERMS || segments.count > 2 * g->lanes)
        piece_size = MAX_ADDED_TERMS;
    segment_split split = split_segments(arena, segments, piece_size, SIZE_MAX);
    if (!split.pieces.count || split.sizes[split.longest_first[0]] < piece_size) {
        add_each(g, arena, sums, points, segments);
        return;
    }
    point_ref *partial = ARENA_ALLOC(arena, point_ref, split.pieces.count);
    add_each(g, arena, partial, points, split.pieces);
    add_segments(g, arena, sums, partial, split.by_segment);
}

void store_points(const group *g, memory_arena *arena, point_ref *refs, const uint32_t *indices,
                  void *affines, const void *points, size_t count) {
    group_to_affines(g, arena, affines, g->ops->affine_size, points, count);
    for (size_t i = 0; i < count; i++)
        refs[indices ? indices[i] : i] = (point_ref)affine_at(g, affines, i);
}

/* Returns a list in which lane i has the terms of pieces[i]. pieces[0] must be the longest. */
static term_list distribute_terms(const group *g, memory_arena *arena, const term_list *terms,
                                  const segment_split *split, const uint32_t *pieces, size_t count,
                                  size_t width) {
    size_t words = terms->words, total = split->sizes[pieces[0]] * width;
    point_ref *points = ARENA_ALLOC(arena, point_ref, total);
    word *halves = ARENA_ALLOC_ZEROED(arena, word, 2 * total * words), all_bits[MAX_WORDS] = {0};
    bool *lambda_negated = ARENA_ALLOC_ZEROED(arena, bool, total);
    for (size_t offset = 0; offset < total; offset++) {
        size_t lane = offset % width, step = offset / width;
        points[offset] = identity_ref(g);
        if (lane >= count || step >= split->sizes[pieces[lane]])
            continue;
        size_t term = split->pieces.starts[pieces[lane]] + step;
        points[offset] = terms->points[term];
        lambda_negated[offset] = terms->lambda_negated[term];
        for (size_t w = 0; w < words; w++) {
            all_bits[w] |= halves[offset * words + w] = terms->scalars[term * words + w];
            all_bits[w] |= halves[(total + offset) * words + w] =
                terms->lambda_scalars[term * words + w];
        }
    }
    unsigned bits = (unsigned)max_size(words_bit_length_var(all_bits, words), 1);
    return (term_list){points,         halves, words,  bits, total, halves + total * words,
                       lambda_negated, false,  nullptr};
}

void msm_segments(const group *g, memory_arena *arena, point_ref *sums, term_list terms,
                  segment_list segments) {
    size_t max_split_size = max_size(MIN_PIPPENGER_TERMS * g->lanes, 48);
    size_t max_piece_size = min_size(divide_up(max_size(terms.count, 1), g->lanes), TILE_TERMS);
    segment_split split = split_segments(arena, segments, max_piece_size, max_split_size);
    point_ref *partial = ARENA_ALLOC(arena, point_ref, split.pieces.count);
    void *affines = alloc_affines(g, arena, split.pieces.count);
    terms = split_terms(g, arena, terms);
    for (size_t first = 0, count; first < split.pieces.count; first += count) {
        arena_mark mark = arena->top;
        const uint32_t *pieces = split.longest_first + first;
        size_t longest = split.sizes[pieces[0]], lanes = longest > max_split_size ? 1 : g->lanes;
        size_t capacity =
            min_size(divide_up(TILE_TERMS, longest) * lanes, split.pieces.count - first);
        /* Blocks of much shorter pieces are left for a later tile. */
        for (count = 1; count < capacity; count++)
            if (count % lanes == 0 && 4 * split.sizes[pieces[count]] < 3 * longest)
                break;
        size_t width = round_up(count, lanes);
        void *points = alloc_points(g, arena, group_blocks(g, width));
        term_list lists[2] = {distribute_terms(g, arena, &terms, &split, pieces, count, width)};
        if (longest > max_split_size) {
            serial_point sum;
            lists[1] = lists[0];
            lists[1].count = 0;
            msm_pippenger(g, arena, &sum, lists, 0);
            group_from_serial(g, points, &sum);
        } else {
            unsigned window = lists[0].bits > 96 && g->ops->weierstrass ? 5 : 4;
            msm_straus_per_lane(g, arena, points, width / lanes, lists, 1, window, nullptr);
        }
        store_points(g, arena, partial, pieces, affine_at(g, affines, first), points, count);
        arena_release(arena, mark);
    }
    add_segments(g, arena, sums, partial, split.by_segment);
}

void msm_segments_by_nafs(const group *g, memory_arena *arena, point_ref *sums, term_list terms,
                          segment_list segments, unsigned width) {
    size_t words = terms.words, single_term_count = 0;
    point_ref *points = ARENA_ALLOC(arena, point_ref, segments.count);
    word *scalars = ARENA_ALLOC(arena, word, segments.count * words);
    uint32_t *starts = ARENA_ALLOC_ZEROED(arena, uint32_t, segments.count + 1);
    for (size_t i = 0; i < segments.count; starts[++i] = (uint32_t)single_term_count) {
        if (segments.starts[i + 1] - segments.starts[i] == 1) {
            points[single_term_count] = terms.points[segments.starts[i]];
            words_copy(scalars + single_term_count++ * words,
                       terms.scalars + segments.starts[i] * words, words);
        }
    }
    msm_segments(g, arena, sums,
                 make_term_list(points, scalars, words, terms.bits, single_term_count),
                 (segment_list){starts, segments.count});
    for (size_t i = 0; i < segments.count; i++) {
        size_t first = segments.starts[i], count = segments.starts[i + 1] - first;
        if (count < 2)
            continue;
        void *affine = alloc_affines(g, arena, 1);
        arena_mark mark = arena->top;
        void *block = alloc_points(g, arena, 1);
        term_list segment_terms = make_term_list(
            terms.points + first, terms.scalars + first * words, words, terms.bits, count);
        serial_point sum;
        msm_by_odd_multiples(g, arena, &sum, recode_as_nafs(g, arena, &segment_terms, width));
        group_from_serial(g, block, &sum);
        store_points(g, arena, sums + i, nullptr, affine, block, 1);
        arena_release(arena, mark);
    }
}
