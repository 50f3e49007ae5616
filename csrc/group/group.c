/* Implements the helpers of group.h once, on top of any unit's group_ops. */
#include "group/group.h"

#include "batchsig.h"
#include "field/binary/half_trace.h"

void group_init(group *g, memory_arena *arena, const group_ops *ops, const curve_params *params,
                const group *serial) {
    if (params->bignum_prime)
        field_init_bignum(&g->f, arena, &ops->field, params->bignum_prime, params->bignum_words);
    else
        field_init(&g->f, &ops->field, params->p);
    g->ops = ops;
    g->params = params;
    g->serial = serial;
    g->op_counters = nullptr;
    g->lanes = ops->field.lanes;
    for (size_t i = 0; i < CURVE_CONSTANTS && !params->bignum_prime; i++)
        field_broadcast(&g->f, g->constant[i], params->constant[i]);
    g->sqrt_tables = nullptr;
    if (params->p[0] % 8 == 1)
        g->sqrt_tables = sqrt_tables_build(&g->f, arena, g->constant[WEIERSTRASS_ROOT_OF_UNITY]);
    g->half_traces = nullptr;
    if (is_binary(g))
        g->half_traces = serial == g ? half_traces_build(&g->f, arena) : serial->half_traces;
    memset(g->identity, 0, sizeof g->identity);
    ops->write_identity(g, g->identity);
}

void group_to_serial(const group *g, void *serial_points, const void *points, size_t count) {
    if (g == g->serial) {
        memcpy(serial_points, points, count * g->ops->point_size);
        return;
    }
    const field *simd = &g->f, *serial = &g->serial->f;
    size_t coordinates = g->ops->coordinates, words = element_words(simd);
    for (size_t first = 0; first < count; first += g->lanes) {
        word values[MAX_LANES * MAX_POINT_WORDS];
        size_t lanes = min_size(g->lanes, count - first);
        const void *block = point_block(g, points, first / g->lanes);
        for (size_t i = 0; i < coordinates; i++)
            simd->ops->store(simd, values + i * words, coordinates * words,
                             field_block(simd, block, i), lanes, MONTGOMERY_FORM);
        serial->ops->load(serial, point_block(g->serial, serial_points, first), values, words,
                          lanes * coordinates, MONTGOMERY_FORM);
    }
}

void group_from_serial(const group *g, void *block, const void *point) {
    const field *serial = &g->serial->f;
    for (size_t i = 0; i < g->ops->coordinates; i++) {
        word value[MAX_ELEMENT_WORDS];
        serial->ops->store(serial, value, 0, field_block(serial, point, i), 1, MONTGOMERY_FORM);
        field_broadcast(&g->f, coordinate_at(g, block, 0, i), value);
    }
}

void group_add_refs(const group *g, memory_arena *arena, void *points, bool overwrite,
                    const point_ref *refs, size_t count) {
    arena_mark mark = arena->top;
    size_t blocks = group_blocks(g, count);
    ref_run *runs = ARENA_ALLOC(arena, ref_run, blocks);
    point_ref last[MAX_LANES];
    for (size_t b = 0; b < blocks; b++)
        runs[b] = (ref_run){b + 1 < blocks ? refs + b * g->lanes : last, 1};
    for (size_t lane = 0, i = (blocks - 1) * g->lanes; lane < g->lanes; lane++, i++)
        last[lane] = i < count ? refs[i] : identity_ref(g);
    g->ops->add_runs(g, arena, points, overwrite, runs, blocks);
    arena_release(arena, mark);
}

void group_to_affines(const group *g, memory_arena *arena, void *affines, size_t stride,
                      const void *points, size_t count) {
    arena_mark mark = arena->top;
    size_t blocks = group_blocks(g, count);
    void **targets = ARENA_ALLOC(arena, void *, blocks * g->lanes),
         *dummy = alloc_affines(g, arena, 1);
    for (size_t i = 0; i < blocks * g->lanes; i++)
        targets[i] = i < count ? array_at(affines, stride, i) : dummy;
    g->ops->normalize(g, arena, targets, points, blocks);
    arena_release(arena, mark);
}

void group_from_xy(const group *g, void *points, const void *x, const void *y, size_t blocks) {
    const field *f = &g->f;
    for (size_t b = 0; b < blocks; b++) {
        memcpy(coordinate_at(g, points, b, COORDINATE_X), field_block(f, x, b), f->ops->block_size);
        memcpy(coordinate_at(g, points, b, COORDINATE_Y), field_block(f, y, b), f->ops->block_size);
        field_broadcast(f, coordinate_at(g, points, b, COORDINATE_Z),
                        (const word[MAX_ELEMENT_WORDS]){1});
    }
}

void group_to_xy(const group *g, memory_arena *arena, void *x, void *y, const void *points,
                 size_t blocks) {
    const field *f = &g->f;
    for (size_t b = 0; b < blocks; b++)
        memcpy(field_block(f, y, b), coordinate_at(g, points, b, COORDINATE_Z), f->ops->block_size);
    f->ops->invert_var(f, arena, y, blocks);
    if (is_binary(g))
        memcpy(x, y, blocks * f->ops->block_size);
    else
        f->ops->square(f, x, y, blocks);
    f->ops->mul(f, y, y, x, blocks);
    for (size_t b = 0; b < blocks; b++) {
        void *block_x = field_block(f, x, b), *block_y = field_block(f, y, b);
        f->ops->mul(f, block_x, block_x, coordinate_at(g, points, b, COORDINATE_X), 1);
        f->ops->mul(f, block_y, block_y, coordinate_at(g, points, b, COORDINATE_Y), 1);
    }
}

void group_endomorphism(const group *g, void *points, size_t blocks, bool inverse) {
    if (g->op_counters)
        g->op_counters->endomorphisms += blocks;
    if (is_binary(g)) {
        g->f.ops->square(&g->f, points, points, blocks * g->ops->coordinates);
        return;
    }
    /* On a curve, x is multiplied by beta. In a target group, coordinate k is multiplied by
     * beta^k. */
    for (size_t k = 0; k < (g->ops->weierstrass ? 1 : g->ops->coordinates); k++) {
        size_t power = (g->ops->weierstrass ? 1 : k) * (1 + inverse) % 3;
        for (size_t b = 0; b < blocks && power; b++)
            g->f.ops->mul(&g->f, coordinate_at(g, points, b, k), coordinate_at(g, points, b, k),
                          g->constant[power == 1 ? WEIERSTRASS_BETA : WEIERSTRASS_BETA_SQUARED], 1);
    }
}

void group_frobenius(const group *g, void *points, size_t blocks) {
    g->f.ops->conjugate(&g->f, points, blocks * g->ops->coordinates);
    for (size_t b = 0; b < blocks; b++)
        for (size_t k = 0; k < (g->ops->weierstrass ? COORDINATE_Z : g->ops->coordinates); k++)
            g->f.ops->mul(&g->f, coordinate_at(g, points, b, k), coordinate_at(g, points, b, k),
                          g->constant[FROBENIUS_FACTORS + k], 1);
}

void group_endomorphism_images(const group *g, memory_arena *arena, point_ref *images,
                               const point_ref *refs, size_t count) {
    enum { TILE_BLOCKS = 16 };
    void *affines = alloc_affines(g, arena, count), *blocks = alloc_points(g, arena, TILE_BLOCKS);
    for (size_t first = 0; first < count; first += TILE_BLOCKS * g->lanes) {
        size_t tile_count = min_size(TILE_BLOCKS * g->lanes, count - first);
        group_add_refs(g, arena, blocks, true, refs + first, tile_count);
        group_endomorphism(g, blocks, group_blocks(g, tile_count), false);
        group_to_affines(g, arena, affine_at(g, affines, first), g->ops->affine_size, blocks,
                         tile_count);
    }
    for (size_t i = 0; i < count; i++)
        images[i] = (point_ref)affine_at(g, affines, i);
}

/* Sets inverse = 1/a on one lane, in constant time. In an extension field, that is the conjugate of
 * `a` divided by its norm. */
static void invert_secret(const field *f, word *inverse, const word *a) {
    word conjugate[MAX_ELEMENT_WORDS], value[MAX_ELEMENT_WORDS];
    if (f->ops->binary) {
        f->ops->pow(f, inverse, a, 1, f->inverse_exponent);
        return;
    }
    words_copy(inverse, a, element_words(f));
    if (f->ops->conjugate) {
        words_copy(conjugate, a, element_words(f));
        f->ops->conjugate(f, conjugate, 1);
        f->ops->mul(f, inverse, a, conjugate, 1);
    }
    f->ops->store(f, value, 0, inverse, 1, MONTGOMERY_FORM);
    field_invert_words(f, value, value);
    f->ops->load(f, inverse, value, 0, 1, MONTGOMERY_FORM);
    if (f->ops->conjugate)
        f->ops->mul(f, inverse, inverse, conjugate, 1);
}

void group_to_xy_secret(const group *g, word *x, word *y, const void *point) {
    const field *f = &g->f;
    /* Each of these holds a one-lane block. */
    word inverse[MAX_ELEMENT_WORDS], scale[MAX_ELEMENT_WORDS], value[MAX_ELEMENT_WORDS];
    invert_secret(f, inverse, field_block(f, point, COORDINATE_Z));
    words_copy(scale, inverse, element_words(f));
    for (size_t i = COORDINATE_X; i <= COORDINATE_Y; i++) {
        if (g->ops->weierstrass && (i == COORDINATE_Y || !is_binary(g)))
            f->ops->mul(f, scale, scale, inverse, 1);
        f->ops->mul(f, value, field_block(f, point, i), scale, 1);
        f->ops->store(f, i == COORDINATE_X ? x : y, 0, value, 1, MONTGOMERY_FORM);
    }
}
