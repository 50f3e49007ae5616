/* Computes products of pairings, with Miller loops in parallel lanes and one final exponentiation
 * for each product. */
#include "pairing/pairing.h"

enum {
    /* The number of pairs that share a lane's squarings and inversions. */
    MAX_STEPS = 128,
    /* A single product with at most this many pairs spreads its Miller value over the lanes. */
    MAX_SPREAD_PAIRS = 16,
};

/* Side 0 of a pair is its point in G1, and side 1 is its point in G2. */
INLINE point_ref identity_of_side(const batchsig_pairing *context, size_t side) {
    return identity_ref(&context->groups[side ? BATCHSIG_GROUP_G2 : BATCHSIG_GROUP_G1].g);
}

/* Packs the first lane of the GT `block` into `value`. If `to_block` is set, it instead unpacks
 * `value` into every lane of `block`. */
static void convert_packed(const group *g, void *block, const group *packed, void *value,
                           bool to_block) {
    word words[MAX_COORDINATES][MAX_ELEMENT_WORDS];
    if (to_block)
        packed->f.ops->store(&packed->f, *words, MAX_ELEMENT_WORDS, value, MAX_COORDINATES,
                             MONTGOMERY_FORM);
    for (size_t k = 0; k < MAX_COORDINATES; k++)
        if (to_block)
            field_broadcast(&g->f, coordinate_at(g, block, 0, k), words[k]);
        else
            g->f.ops->store(&g->f, words[k], 0, coordinate_at(g, block, 0, k), 1, MONTGOMERY_FORM);
    if (!to_block)
        packed->f.ops->load(&packed->f, value, *words, MAX_ELEMENT_WORDS, MAX_COORDINATES,
                            MONTGOMERY_FORM);
}

/* Sets values[i] to the Miller value of piece i of `split`. Each lane handles one piece. */
static void compute_miller_values(const batchsig_pairing *context, memory_arena *arena,
                                  point_ref *values, const point_ref *const sides[2],
                                  const segment_split *split) {
    const group *g = &context->groups[BATCHSIG_GROUP_GT].g;
    void *affines = alloc_affines(g, arena, split->pieces.count),
         *block = alloc_points(g, arena, 1);
    for (size_t first = 0; first < split->pieces.count; first += g->lanes) {
        const uint32_t *pieces = split->longest_first + first;
        size_t count = min_size(g->lanes, split->pieces.count - first),
               steps = split->sizes[*pieces];
        point_ref refs[2][MAX_STEPS * MAX_LANES];
        for (size_t side = 0; side < 2; side++) {
            for (size_t offset = 0; offset < steps * g->lanes; offset++) {
                size_t lane = offset % g->lanes, step = offset / g->lanes;
                refs[side][offset] = lane < count && step < split->sizes[pieces[lane]]
                                         ? sides[side][split->pieces.starts[pieces[lane]] + step]
                                         : identity_of_side(context, side);
            }
        }
        g->ops->miller(g, arena, block, refs[0], refs[1], steps);
        store_points(g, arena, values, pieces, affine_at(g, affines, first), block, count);
    }
}

static void compute_miller_products(const batchsig_pairing *context, memory_arena *arena,
                                    point_ref *products, const point_ref *const sides[2],
                                    segment_list segments) {
    const group *g = &context->groups[BATCHSIG_GROUP_GT].g;
    size_t pairs_per_lane = divide_up(max_size(segments.starts[segments.count], 1), g->lanes);
    segment_split split =
        split_segments(arena, segments, balanced_chunk_size(pairs_per_lane, MAX_STEPS), SIZE_MAX);
    point_ref *values = ARENA_ALLOC(arena, point_ref, split.pieces.count);
    compute_miller_values(context, arena, values, sides, &split);
    add_segments(g, arena, products, values, split.by_segment);
}

static void final_exponentiation(const group *g, memory_arena *arena, void *value) {
    raise_to_easy_part(g, arena, value);
    raise_to_hard_part(g, arena, value);
}

/* Sets every lane of `block` to the Miller value of `blocks` blocks of pairs, raised to the easy
 * part. That part comes first, because it makes the squarings between the ranges cyclotomic. */
static void run_miller_loop_by_ranges(const group *g, memory_arena *arena, void *block,
                                      point_ref refs[2][MAX_SPREAD_PAIRS], size_t blocks) {
    const group *serial = g->serial;
    unsigned shifts[MAX_LANES];
    g->ops->miller_by_ranges(g, arena, block, shifts, refs[0], refs[1], blocks);
    raise_to_easy_part(g, arena, block);
    void *factors = convert_points(serial, arena, g, block, g->lanes);
    for (size_t lane = 1; lane < g->lanes; lane++) {
        serial->ops->double_n(serial, factors, 1, shifts[lane], nullptr);
        serial->ops->add(serial, factors, point_block(serial, factors, lane), 1, false);
    }
    group_from_serial(g, block, factors);
}

/* Sets every lane of `block` to the product of `count` pairings, in a SIMD `context`. Without a
 * packed group, the final exponentiation runs on equal lanes, which the unit packs by itself. */
static void pair_one_segment(const batchsig_pairing *context, memory_arena *arena, void *block,
                             const point_ref *const sides[2], size_t count) {
    const group *g = &context->groups[BATCHSIG_GROUP_GT].g, *packed = context->packed;
    void *value = packed ? alloc_points(packed, arena, 1) : block;
    point_ref refs[2][MAX_SPREAD_PAIRS];
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < MAX_SPREAD_PAIRS; i++)
            refs[side][i] = i < count ? sides[side][i] : identity_of_side(context, side);
    if (count > MAX_SPREAD_PAIRS) {
        point_ref products[MAX_LANES];
        compute_miller_products(context, arena, products, sides,
                                (segment_list){(const uint32_t[]){0, (uint32_t)count}, 1});
        for (size_t lane = 1; lane < g->lanes; lane++)
            products[lane] = products[0];
        group_add_refs(g, arena, block, true, products, g->lanes);
        if (packed)
            convert_packed(g, block, packed, value, false);
        final_exponentiation(packed ? packed : g, arena, value);
    } else if (packed) {
        packed->ops->miller(packed, arena, value, refs[0], refs[1], group_blocks(g, count));
        final_exponentiation(packed, arena, value);
    } else {
        run_miller_loop_by_ranges(g, arena, block, refs, group_blocks(g, count));
        raise_to_hard_part(g, arena, block);
    }
    if (packed)
        convert_packed(g, block, packed, value, true);
}

/* The last few products are computed one at a time, if that is faster than a padded block. */
void pair_segments(const batchsig_pairing *context, memory_arena *arena, point_ref *products,
                   const point_ref *g1_refs, const point_ref *g2_refs, segment_list segments) {
    const group *g = &context->groups[BATCHSIG_GROUP_GT].g;
    size_t tail = segments.count % g->lanes;
    size_t block_segments = segments.count - (tail <= (context->packed ? 3 : 2) ? tail : 0);
    void *affines = alloc_affines(g, arena, segments.count), *block = alloc_points(g, arena, 1);
    if (block_segments)
        compute_miller_products(context, arena, products, (const point_ref *[]){g1_refs, g2_refs},
                                (segment_list){segments.starts, block_segments});
    for (size_t first = 0, count; first < segments.count; first += count) {
        arena_mark mark = arena->top;
        size_t start = segments.starts[first];
        count = first < block_segments ? min_size(g->lanes, block_segments - first) : 1;
        if (first < block_segments) {
            group_add_refs(g, arena, block, true, products + first, count);
            final_exponentiation(g, arena, block);
        } else {
            pair_one_segment(context, arena, block,
                             (const point_ref *[]){g1_refs + start, g2_refs + start},
                             segments.starts[first + 1] - start);
        }
        store_points(g, arena, products + first, nullptr, affine_at(g, affines, first), block,
                     count);
        arena_release(arena, mark);
    }
}
