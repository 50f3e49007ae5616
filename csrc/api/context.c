/* The entry points that create contexts, and modular exponentiation. */
#include "scheme/context.h"

#include <stdlib.h>

#include "api/backends.h"
#include "api/job.h"
#include "base/rounding.h"
#include "multiply/multiply.h"

/* A wider comb does not fit in the L2 cache, and one lane does too little work to amortize it. */
enum {
    SIMD_COMB_WIDTH = 10,
    SERIAL_COMB_WIDTH = 8,
    SECRET_COMB_WIDTH = 5,
    CONTEXT_SLAB_SIZE = 1 << 16
};

/* Narrows the comb in Z_p* groups: unsigned digits need twice the entries, and entries are
 * large. */
INLINE unsigned adjust_comb_width(const group *g, unsigned width) {
    return width - 2 * g->ops->unsigned_digits;
}

struct simd_tables {
    const group_context *group_ctx;
    memory_arena arena;
};

/* Returns a group context without a comb. `serial` is nullptr for the serial group itself. */
static group_context *build_group_context(memory_arena *arena, const group_ops *const *units,
                                          const curve_params *params, const group_context *serial) {
    group_context *group_ctx = ARENA_ALLOC_ZEROED(arena, group_context, 1);
    group_init(&group_ctx->g, arena, units[params->unit], params,
               serial ? &serial->g : &group_ctx->g);
    field_init(&group_ctx->order, &units[params->order_unit]->field, params->order);
    return group_ctx;
}

/* Builds the comb of `group_ctx` in `arena`, and returns `group_ctx`. */
NOINLINE const group_context *add_generator_comb(group_context *group_ctx, memory_arena *arena,
                                                 unsigned width) {
    const curve_params *params = group_ctx->g.params;
    point_request generator = {params->bignum_prime ? params->bignum_generator : params->generator,
                               alloc_affines(&group_ctx->g, arena, 1), false, false};
    group_ctx->g.ops->from_xy(&group_ctx->g, &generator, 1);
    DEBUG_ASSERT(generator.is_valid);
    group_ctx->generator =
        combs_build(&group_ctx->g, arena, &(point_ref){(point_ref)generator.affine}, 1,
                    group_ctx->order.bits, adjust_comb_width(&group_ctx->g, width));
    return group_ctx;
}

/* Returns a copy of `params` and its bignums in `arena`. The comb for the lanes reads the generator
 * on first use, when the caller's memory may have been freed. */
static const curve_params *copy_params(memory_arena *arena, const curve_params *params) {
    curve_params *copy = memcpy(ARENA_ALLOC(arena, curve_params, 1), params, sizeof *params);
    if (params->bignum_prime) {
        size_t words = params->bignum_words, size = words * sizeof(word);
        copy->bignum_prime = memcpy(ARENA_ALLOC(arena, word, words), params->bignum_prime, size);
        copy->bignum_generator =
            memcpy(ARENA_ALLOC(arena, word, words), params->bignum_generator, size);
    }
    return copy;
}

NOINLINE void build_context(batchsig_context *context, const curve_params *input_params,
                            enum batchsig_backend backend_id) {
    const curve_params *params = copy_params(&context->arena, input_params);
    dispatch_table dispatch = get_dispatch_table(backend_id);
    const group_context *serial = context->serial =
        add_generator_comb(build_group_context(&context->arena, dispatch.serial, params, nullptr),
                           &context->arena, SERIAL_COMB_WIDTH);
    if (supports_naf(&serial->g))
        context->generator_naf =
            naf_table_build(&serial->g, &context->arena, &serial->generator, serial->order.bits);
    if (params->bignum_prime)
        serial->g.f.bignum->product = dispatch.bignum_mul;
    bool has_lanes = dispatch.simd[params->unit] != dispatch.serial[params->unit];
    context->simd =
        has_lanes ? build_group_context(&context->arena, dispatch.simd, params, serial) : serial;
    context->secret_comb =
        combs_build(&serial->g, &context->arena, &(point_ref){generator_ref(serial)}, 1,
                    serial->order.bits, SECRET_COMB_WIDTH);
    context->hashes = dispatch.hashes;
    arena_trim(&context->arena);
}

static batchsig_context *new_context(const curve_params *params, enum batchsig_backend backend_id) {
    batchsig_context *volatile context = calloc(1, sizeof *context);
    if (!context)
        return nullptr;
    arena_open(&context->arena, CONTEXT_SLAB_SIZE);
    ROUND_TO_NEAREST;
    if (setjmp(context->arena.out_of_memory)) {
        batchsig_context_free(context);
        return nullptr;
    }
    build_context(context, params, backend_id);
    return context;
}

static void free_simd_tables(simd_tables *tables) {
    if (tables)
        arena_close(&tables->arena);
    free(tables);
}

/* Returns new tables for the SIMD group `simd`, or nullptr if memory ran out. */
static simd_tables *new_simd_tables(const group_context *simd) {
    simd_tables *volatile tables = malloc(sizeof *tables);
    if (!tables)
        return nullptr;
    arena_open(&tables->arena, CONTEXT_SLAB_SIZE);
    ROUND_TO_NEAREST;
    if (setjmp(tables->arena.out_of_memory)) {
        free_simd_tables(tables);
        return nullptr;
    }
    tables->group_ctx = add_generator_comb(
        memcpy(ARENA_ALLOC(&tables->arena, group_context, 1), simd, sizeof *simd), &tables->arena,
        SIMD_COMB_WIDTH);
    arena_trim(&tables->arena);
    return tables;
}

const group_context *get_simd_group(const batchsig_context *context) {
    if (context->simd == context->serial)
        return context->serial;
    simd_tables **shared = &((batchsig_context *)context)->simd_tables;
    simd_tables *published = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
    if (published)
        return published->group_ctx;
    /* Threads that race each build the tables, and the first to finish publishes its own. A lock
     * could be left held in a forked process. */
    simd_tables *built = new_simd_tables(context->simd);
    if (!built)
        return nullptr;
    if (__atomic_compare_exchange_n(shared, &published, built, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return built->group_ctx;
    free_simd_tables(built);
    return published->group_ctx;
}

batchsig_context *batchsig_context_new(enum batchsig_curve curve,
                                       enum batchsig_backend backend_id) {
    return new_context(curves + curve, backend_id);
}

/* The result points into the caller's numbers. */
static curve_params make_modular_params(const word *p, size_t words) {
    unit_index unit = words == 16   ? UNIT_modular1024
                      : words == 32 ? UNIT_modular2048
                                    : UNIT_modular3072;
    return (curve_params){.unit = unit, .bignum_prime = p, .bignum_words = words};
}

batchsig_context *batchsig_context_new_modular(const uint64_t *p, size_t words, const uint64_t *q,
                                               const uint64_t *g, bool certified,
                                               enum batchsig_backend backend_id) {
    curve_params params = make_modular_params(p, words);
    params.order_unit = q[3] ? UNIT_montgomery256 : UNIT_montgomery192;
    params.bignum_generator = g;
    params.certified = certified;
    words_copy(params.order, q, 4);
    return new_context(&params, backend_id);
}

size_t batchsig_get_lane_count(const batchsig_context *context) { return context->simd->g.lanes; }

const uint8_t *batchsig_get_order(const batchsig_context *context) {
    return (const uint8_t *)context->serial->order.modulus;
}

NOINLINE void compute_pow(memory_arena *arena, word *value, const word *exponent,
                          const curve_params *params, dispatch_table dispatch) {
    group *g = ARENA_ALLOC(arena, group, 1);
    serial_point base, power;
    group_init(g, arena, dispatch.serial[params->unit], params, g);
    g->f.bignum->product = dispatch.bignum_mul;
    g->f.ops->load(&g->f, &base, value, 0, 1, MONTGOMERY_FORM);
    set_identity(g, &power);
    if (!words_are_zero(exponent, g->f.words))
        add_multiple(g, &power, &base, exponent, g->f.words);
    g->f.ops->store(&g->f, value, 0, &power, 1, MONTGOMERY_FORM);
}

int batchsig_modular_pow(uint64_t *value, const uint64_t *exponent, const uint64_t *p, size_t words,
                         enum batchsig_backend backend_id) {
    curve_params params = make_modular_params(p, words);
    memory_arena arena;
    arena_open(&arena, CONTEXT_SLAB_SIZE);
    ROUND_TO_NEAREST;
    if (setjmp(arena.out_of_memory)) {
        arena_close(&arena);
        return BATCHSIG_NO_MEMORY;
    }
    compute_pow(&arena, value, exponent, &params, get_dispatch_table(backend_id));
    arena_close(&arena);
    return 0;
}

void batchsig_context_free(batchsig_context *context) {
    free_simd_tables(context->simd_tables);
    arena_close(&context->arena);
    free(context);
}
