/* Hashes to G1 and G2. Section numbers refer to RFC 9380. */
#include "field/scalars.h"
#include "pairing/pairing.h"

enum { DIGEST_SIZE = 32, HASH_BLOCK = 64, MAX_TAG_SIZE = 255 };

/* This implements section 5.3.1. */
void expand_messages(const hasher *hashes, memory_arena *arena, uint8_t *uniform, size_t size,
                     const span *messages, span tag, size_t count) {
    static const uint8_t padding[HASH_BLOCK];
    const hash_function *sha256 = hash_functions + BATCHSIG_HASH_SHA256;
    arena_mark mark = arena->top;
    uint8_t suffix[MAX_TAG_SIZE + 4] = {(uint8_t)(size >> 8), (uint8_t)size}, *counter = suffix + 2;
    memcpy(counter + 1, tag.data, tag.size);
    counter[1 + tag.size] = (uint8_t)tag.size;
    hash_input *inputs = ARENA_ALLOC(arena, hash_input, count);
    uint8_t *seeds = arena_alloc(arena, count, MAX_DIGEST_SIZE);
    uint8_t *digests = arena_alloc_zeroed(arena, count, MAX_DIGEST_SIZE);
    uint8_t *xored = arena_alloc(arena, count, DIGEST_SIZE);
    for (size_t i = 0; i < count; i++)
        inputs[i] = (hash_input){{{padding, HASH_BLOCK}, messages[i], {suffix, tag.size + 4}}};
    hash_many(hashes, sha256, seeds, inputs, count);
    for (size_t output_offset = 0; output_offset < size; output_offset += DIGEST_SIZE) {
        ++*counter;
        for (size_t i = 0; i < count; i++) {
            for (size_t k = 0, offset = i * MAX_DIGEST_SIZE; k < DIGEST_SIZE; k++)
                xored[i * DIGEST_SIZE + k] = seeds[offset + k] ^ digests[offset + k];
            inputs[i] =
                (hash_input){{{xored + i * DIGEST_SIZE, DIGEST_SIZE}, {counter, tag.size + 2}}};
        }
        hash_many(hashes, sha256, digests, inputs, count);
        for (size_t i = 0; i < count; i++)
            memcpy(uniform + i * size + output_offset, digests + i * MAX_DIGEST_SIZE,
                   min_size(DIGEST_SIZE, size - output_offset));
    }
    arena_release(arena, mark);
}

/* Returns the sign of `a`, as section 4.1 defines it. */
static bool sgn0(const field *f, const word *a) {
    return a[f->ops->degree == 2 && words_are_zero(a, FP_WORDS) ? FP_WORDS : 0] & 1;
}

/* Applies the map of section 6.6.2 to `blocks` whole blocks of field elements u in `values`. With t
 * = Z u^2, either x or t x is on the curve, and the y^2 of the second is t^3 times that of the
 * first. */
static void apply_simplified_swu(const pairing_group *p, memory_arena *arena, void *x, void *y,
                                 const word *values, size_t blocks) {
    const field *f = &p->g.f;
    const field_ops *ops = f->ops;
    size_t words = element_words(f), count = blocks * ops->lanes;
    lane_mask lanes[TILE_BLOCKS];
    void *u = field_alloc(f, arena, blocks), *t = field_alloc(f, arena, blocks);
    void *other = field_alloc(f, arena, blocks);
    ops->load(f, u, values, words, count, MONTGOMERY_FORM);
    ops->square(f, t, u, blocks);
    apply_with_constant(f, ops->mul, t, t, swu_constant(p, SWU_Z), blocks);
    ops->square(f, x, t, blocks);
    ops->add(f, x, x, t, blocks);
    for (size_t b = 0; b < blocks; b++) {
        lanes[b] = ops->is_zero(f, field_block(f, x, b));
        memcpy(field_block(f, other, b), swu_constant(p, SWU_EXCEPTIONAL_X), ops->block_size);
    }
    ops->invert_var(f, arena, x, blocks);
    apply_with_constant(f, ops->mul, x, x, swu_constant(p, SWU_GENERIC_X), blocks);
    apply_with_constant(f, ops->add, x, x, swu_constant(p, SWU_GENERIC_X), blocks);
    swap_lanes(f, x, other, lanes, blocks);

    ops->square(f, other, x, blocks);
    apply_with_constant(f, ops->add, other, other, swu_constant(p, SWU_A), blocks);
    ops->mul(f, other, other, x, blocks);
    apply_with_constant(f, ops->add, other, other, swu_constant(p, SWU_B), blocks);
    compute_square_roots(p, arena, y, lanes, other, blocks);
    ops->mul(f, other, x, t, blocks);
    swap_lanes(f, x, other, lanes, blocks);
    ops->mul(f, other, y, t, blocks);
    ops->mul(f, other, other, u, blocks);
    swap_lanes(f, y, other, lanes, blocks);

    word *roots = ARENA_ALLOC(arena, word, count * words);
    ops->store(f, roots, words, y, count, MONTGOMERY_FORM);
    memset(lanes, 0, sizeof lanes);
    for (size_t i = 0, offset = 0; i < count; i++, offset += words)
        lanes[i / ops->lanes] |= (lane_mask)(sgn0(f, roots + offset) != sgn0(f, values + offset))
                                 << i % ops->lanes;
    negate_lanes(f, arena, y, lanes, blocks);
}

static void apply_isogeny(const pairing_group *p, memory_arena *arena, void *points, const void *x,
                          const void *y, size_t blocks) {
    const field *f = &p->g.f;
    void *value = field_alloc(f, arena, blocks), *zero = field_alloc(f, arena, 1);
    for (size_t k = COORDINATE_X; k <= COORDINATE_Z; k++) {
        size_t term = p->swu->terms[k] - 1;
        apply_with_constant(f, f->ops->mul, value, x, field_block(f, p->isogeny[k], term), blocks);
        while (term--) {
            apply_with_constant(f, f->ops->add, value, value, field_block(f, p->isogeny[k], term),
                                blocks);
            if (term || k == COORDINATE_Y)
                f->ops->mul(f, value, value, term ? x : y, blocks);
        }
        for (size_t b = 0; b < blocks; b++) {
            /* The isogeny maps its kernel to infinity, where all limbs of Z must be zero. */
            field_broadcast(f, zero, (const word[MAX_ELEMENT_WORDS]){0});
            f->ops->swap(field_block(f, value, b), zero,
                         f->ops->is_zero(f, field_block(f, value, b)));
            memcpy(coordinate_at(&p->g, points, b, k), field_block(f, value, b),
                   f->ops->block_size);
        }
    }
}

void map_to_curve(const pairing_group *p, memory_arena *arena, void *points, const uint8_t *uniform,
                  size_t terms, size_t count) {
    const group *g = &p->g;
    arena_mark mark = arena->top;
    size_t degree = g->f.ops->degree, blocks_per_term = group_blocks(g, count);
    /* Each term starts a new block, unless all terms fit in one. */
    bool shares_block = terms * count <= g->lanes;
    size_t stride = shares_block ? count : blocks_per_term * g->lanes;
    size_t blocks = group_blocks(g, terms * stride);
    size_t parts = blocks * g->lanes * degree;
    word *wide = ARENA_ALLOC_ZEROED(arena, word, parts * 2 * FP_WORDS);
    word *values = ARENA_ALLOC(arena, word, parts * FP_WORDS);
    for (size_t i = 0; i < count * terms * degree; i++) {
        size_t point = i / degree / terms, term = i / degree % terms;
        size_t index = (term * stride + point) * degree + i % degree;
        words_from_big_endian(wide + index * 2 * FP_WORDS, 2 * FP_WORDS, uniform + i * UNIFORM_SIZE,
                              UNIFORM_SIZE);
    }
    scalars_reduce_wide(p->base, values, wide, parts);
    void *x = field_alloc(&g->f, arena, blocks), *y = field_alloc(&g->f, arena, blocks);
    void *images = alloc_points(g, arena, blocks);
    apply_simplified_swu(p, arena, x, y, values, blocks);
    apply_isogeny(p, arena, images, x, y, blocks);
    memcpy(points, images, blocks_per_term * g->ops->point_size);
    for (size_t term = 1; term < terms; term++) {
        void *image = shares_block ? alloc_points(g, arena, 1)
                                   : point_block(g, images, term * blocks_per_term);
        if (shares_block)
            copy_lanes(g, image, g, images, term * count, count);
        g->ops->add(g, points, image, blocks_per_term, false);
    }
    arena_release(arena, mark);
}
