/* Encodes and decodes elements of G1, G2 and GT. A point is its big-endian x, imaginary part first,
 * with three flags in the top bits. An element of GT is its twelve coefficients in Fp, where that
 * of w^i v^j u^k has the index 6 i + 2 j + k. */
#include "pairing/pairing.h"

enum { COMPRESSED = 0x80, INFINITE = 0x40, LARGER_Y = 0x20, FLAGS = 0xE0 };

/* Returns the word offset, within an element's coordinates, of encoded part `part_index`. */
static size_t get_part_offset(const pairing_group *p, size_t part_index) {
    if (p->g.ops->weierstrass)
        return (p->g.f.ops->degree - 1 - part_index) * FP_WORDS;
    return (2 * (part_index / 6 + part_index % 6 / 2 * 2) + part_index % 2) * FP_WORDS;
}

/* Returns true if y > -y, comparing the highest nonzero part. */
static bool is_larger(const field *f, const word *y) {
    word negated[FP_WORDS];
    y += f->ops->degree == 2 && !words_are_zero(y + FP_WORDS, FP_WORDS) ? FP_WORDS : 0;
    words_sub(negated, f->modulus, y, FP_WORDS);
    return words_less_var(negated, y, FP_WORDS);
}

static enum batchsig_element_error read_words(const pairing_group *p, word *values,
                                              const uint8_t *bytes) {
    size_t parts = encoded_size(p) / FP_SIZE;
    unsigned flags = p->g.ops->weierstrass ? bytes[0] & FLAGS : COMPRESSED;
    bool in_range = true;
    for (size_t part_index = 0; part_index < parts; part_index++) {
        word *part = values + get_part_offset(p, part_index);
        words_from_big_endian(part, FP_WORDS, bytes + part_index * FP_SIZE, FP_SIZE);
        if (!part_index && p->g.ops->weierstrass)
            part[FP_WORDS - 1] &= ~((word)FLAGS << 56);
        in_range &= words_less_var(part, p->g.f.modulus, FP_WORDS);
    }
    if (flags == (COMPRESSED | INFINITE) && words_are_zero(values, parts * FP_WORDS))
        return BATCHSIG_ELEMENT_IDENTITY;
    return (flags & ~LARGER_Y) != COMPRESSED ? BATCHSIG_ELEMENT_FLAGS
           : in_range                        ? BATCHSIG_ELEMENT_OK
                                             : BATCHSIG_ELEMENT_RANGE;
}

static void lift_points(const pairing_group *p, memory_arena *arena, void *points,
                        uint8_t *error_codes, word *values, const uint8_t *bytes, size_t count) {
    const group *g = &p->g;
    const field *f = &g->f;
    size_t blocks = group_blocks(g, count), words = element_words(f);
    lane_mask off_curve[TILE_BLOCKS], wrong_sign[TILE_BLOCKS] = {0};
    void *x = field_alloc(f, arena, blocks), *y = field_alloc(f, arena, blocks);
    void *square = field_alloc(f, arena, blocks);
    f->ops->load(f, x, values, words, count, MONTGOMERY_FORM);
    f->ops->square(f, square, x, blocks);
    f->ops->mul(f, square, square, x, blocks);
    apply_with_constant(f, f->ops->add, square, square, g->constant[WEIERSTRASS_B], blocks);
    compute_square_roots(p, arena, y, off_curve, square, blocks);
    f->ops->store(f, values, words, y, count, MONTGOMERY_FORM);
    for (size_t i = 0; i < count; i++) {
        bool expects_larger = bytes[i * encoded_size(p)] & LARGER_Y;
        wrong_sign[i / g->lanes] |= (lane_mask)(is_larger(f, values + i * words) != expects_larger)
                                    << i % g->lanes;
        if (!error_codes[i] && off_curve[i / g->lanes] >> i % g->lanes & 1)
            error_codes[i] = BATCHSIG_ELEMENT_OFF_CURVE;
    }
    negate_lanes(f, arena, y, wrong_sign, blocks);
    group_from_xy(g, points, x, y, blocks);
}

/* Writes the identity to the idle lanes of `points`, and to those with an error code. */
static void mask_invalid_lanes(const group *g, memory_arena *arena, void *points,
                               const uint8_t *error_codes, size_t count) {
    void *identity = alloc_points(g, arena, 1);
    for (size_t b = 0, i = 0; i < count; b++) {
        lane_mask masked = 0;
        for (size_t lane = 0; lane < g->lanes; lane++, i++)
            masked |= (lane_mask)(i >= count || error_codes[i]) << lane;
        group_add_refs(g, arena, identity, true, &(point_ref){identity_ref(g)}, 1);
        for (size_t k = 0; k < g->ops->coordinates; k++)
            g->f.ops->swap(coordinate_at(g, points, b, k), coordinate_at(g, identity, 0, k),
                           masked);
    }
}

void decode_elements(const pairing_group *p, memory_arena *arena, void *points,
                     uint8_t *error_codes, const uint8_t *bytes, size_t count) {
    const group *g = &p->g;
    arena_mark mark = arena->top;
    size_t words = encoded_size(p) / sizeof(word), step = element_words(&g->f);
    word *values = ARENA_ALLOC(arena, word, count * words);
    for (size_t i = 0; i < count; i++)
        error_codes[i] = (uint8_t)read_words(p, values + i * words, bytes + i * encoded_size(p));
    if (g->ops->weierstrass)
        lift_points(p, arena, points, error_codes, values, bytes, count);
    for (size_t first = 0; first < count && !g->ops->weierstrass; first += g->lanes)
        for (size_t k = 0; k < g->ops->coordinates; k++)
            g->f.ops->load(&g->f, coordinate_at(g, points, first / g->lanes, k),
                           values + first * words + k * step, words,
                           min_size(g->lanes, count - first), MONTGOMERY_FORM);
    mask_invalid_lanes(g, arena, points, error_codes, count);
    arena_release(arena, mark);
}

static void write_words(const pairing_group *p, uint8_t *bytes, const word *values) {
    for (size_t part_index = 0; part_index < encoded_size(p) / FP_SIZE; part_index++)
        words_to_big_endian(bytes + part_index * FP_SIZE, FP_SIZE,
                            values + get_part_offset(p, part_index));
}

static void encode_affine(const pairing_group *p, uint8_t *bytes, const word *x, const word *y) {
    write_words(p, bytes, x);
    bytes[0] |= COMPRESSED | (is_larger(&p->g.f, y) ? LARGER_Y : 0);
}

void encode_elements(const pairing_group *p, uint8_t *bytes, const void *points, size_t count) {
    const group *g = &p->g;
    const field *f = &g->f;
    size_t words = element_words(f), size = encoded_size(p);
    for (size_t first = 0; first < count; first += g->lanes) {
        const void *block = point_block(g, points, first / g->lanes);
        word values[MAX_LANES][MAX_POINT_WORDS];
        lane_mask infinite = g->ops->is_identity(g, block);
        for (size_t k = 0; k < g->ops->coordinates; k++)
            f->ops->store(f, values[0] + k * words, MAX_POINT_WORDS, field_block(f, block, k),
                          g->lanes, MONTGOMERY_FORM);
        for (size_t lane = 0; lane < min_size(g->lanes, count - first); lane++, bytes += size) {
            if (!g->ops->weierstrass)
                write_words(p, bytes, values[lane]);
            else if (infinite >> lane & 1)
                *(uint8_t *)memset(bytes, 0, size) = COMPRESSED | INFINITE;
            else
                encode_affine(p, bytes, values[lane], values[lane] + words);
        }
    }
}
