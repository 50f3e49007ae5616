/* The entry points that build the constants of BLS12-381 for one back end. */
#include <stdlib.h>

#include "api/backends.h"
#include "base/rounding.h"
#include "pairing/pairing.h"

static const void *build_constant_blocks(const field *f, memory_arena *arena,
                                         const word (*values)[MAX_ELEMENT_WORDS], size_t count) {
    void *blocks = field_alloc(f, arena, count);
    for (size_t i = 0; i < count; i++)
        field_broadcast(f, field_block(f, blocks, i), values[i]);
    return blocks;
}

static void init_curve_group(pairing_group *p, memory_arena *arena) {
    const group *g = &p->g;
    const field *f = &g->f;
    p->swu = swu_params_by_group + p->id;
    p->swu_constants = build_constant_blocks(f, arena, p->swu->constant, SWU_CONSTANTS);
    for (size_t k = COORDINATE_X; k <= COORDINATE_Z; k++)
        p->isogeny[k] = build_constant_blocks(f, arena, p->swu->isogeny[k], p->swu->terms[k]);
    void *xy = field_alloc(f, arena, 2), *point = alloc_points(g, arena, 1);
    for (size_t k = COORDINATE_X; k <= COORDINATE_Y; k++)
        field_broadcast(f, field_block(f, xy, k), g->params->generator + k * element_words(f));
    group_from_xy(g, point, xy, field_block(f, xy, COORDINATE_Y), 1);
    store_points(g, arena, &p->generator, nullptr, alloc_affines(g, arena, 1), point, 1);
}

static const group *build_packed_group(memory_arena *arena, const group_ops *ops) {
    const curve_params *params = pairing_curves + BATCHSIG_GROUP_GT;
    if (!ops->coordinates)
        return nullptr;
    group *g = ARENA_ALLOC_ZEROED(arena, group, 1);
    g->ops = ops;
    g->lanes = 1;
    field_init(&g->f, &ops->field, params->p);
    g->f.ops->load(&g->f, g->constant[FROBENIUS_FACTORS], params->constant[FROBENIUS_FACTORS],
                   MAX_ELEMENT_WORDS, MAX_COORDINATES, MONTGOMERY_FORM);
    return g;
}

NOINLINE void build_pairing_context(batchsig_pairing *context, enum batchsig_backend backend_id) {
    dispatch_table dispatch = get_dispatch_table(backend_id);
    const group_ops *const *units = context->serial == context ? dispatch.serial : dispatch.simd;
    context->hashes = dispatch.hashes;
    context->packed = build_packed_group(&context->arena, dispatch.simd[UNIT_bls12_packed]);
    const curve_params *g1 = pairing_curves + BATCHSIG_GROUP_G1;
    field_init(&context->order, &units[g1->order_unit]->field, g1->order);
    for (enum batchsig_group group_id = 0; group_id < BATCHSIG_GROUP_COUNT; group_id++) {
        pairing_group *p = context->groups + group_id;
        const curve_params *params = pairing_curves + group_id;
        group_init(&p->g, &context->arena, units[params->unit], params,
                   &context->serial->groups[group_id].g);
        p->id = group_id;
        p->serial = context->serial->groups + group_id;
        p->base = &context->groups[BATCHSIG_GROUP_G1].g.f;
        p->hashes = &context->hashes;
        p->generator = identity_ref(&p->g);
        if (group_id != BATCHSIG_GROUP_GT)
            init_curve_group(p, &context->arena);
    }
}

batchsig_pairing *batchsig_pairing_new(enum batchsig_backend backend_id,
                                       const batchsig_pairing *serial) {
    /* The context is aligned manually, because Windows has no aligned_alloc. */
    void *allocation = malloc(sizeof(batchsig_pairing) + CACHE_LINE);
    if (!allocation)
        return nullptr;
    batchsig_pairing *volatile context = (void *)round_up((uintptr_t)allocation, CACHE_LINE);
    context->allocation = allocation;
    context->serial = serial ? serial : context;
    arena_open(&context->arena, 1 << 16);
    ROUND_TO_NEAREST;
    if (setjmp(context->arena.out_of_memory)) {
        batchsig_pairing_free(context);
        return nullptr;
    }
    build_pairing_context(context, backend_id);
    return context;
}

void batchsig_pairing_free(batchsig_pairing *context) {
    arena_close(&context->arena);
    free(context->allocation);
}

batchsig_group_info batchsig_get_group_info(const batchsig_pairing *context,
                                            enum batchsig_group group_id) {
    const pairing_group *p = context->groups + group_id;
    return (batchsig_group_info){p->g.lanes, p->g.ops->affine_size, identity_ref(&p->g),
                                 p->generator};
}
