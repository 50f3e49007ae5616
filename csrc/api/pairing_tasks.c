/* The entry point that runs one operation on columns of G1, G2 or GT. */
#include "base/declassify.h"
#include "base/rounding.h"
#include "multiply/secret.h"
#include "pairing/pairing.h"

enum { TASK_SLAB_SIZE = 1 << 16, ORDER_WORDS = 4, ORDER_BITS = 255, EXPANDED_SIZE = 48 };

/* Multiplying by the seed in G2 amortizes an inversion in each step over this many blocks. */
enum { SEED_TILE_BLOCKS = 128 };

/* Stores `count` lanes of `points` as the results of `task`, from index `first`. */
static void store_results(const group *g, memory_arena *arena, const batchsig_task *task,
                          const void *points, size_t first, size_t count) {
    void *affines = (void *)round_up((uintptr_t)task->affines, CACHE_LINE);
    store_points(g, arena, task->results + first, nullptr, affine_at(g, affines, first), points,
                 count);
    for (size_t b = 0, i = 0; i < count; b++) {
        lane_mask infinite = g->ops->is_identity(g, point_block(g, points, b));
        for (size_t lane = 0; lane < g->lanes && i < count; lane++, i++)
            if (infinite >> lane & 1)
                task->results[first + i] = identity_ref(g);
    }
}

static void expand_task_messages(const pairing_group *p, memory_arena *arena, uint8_t *uniform,
                                 size_t size, const batchsig_task *task, size_t first,
                                 size_t count) {
    span *messages = ARENA_ALLOC(arena, span, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *start = task->offsets + first + i;
        messages[i] = (span){task->bytes + start[0], start[1] - start[0]};
    }
    expand_messages(p->hashes, arena, uniform, size, messages, (span){task->tag, task->tag_size},
                    count);
}

static void hash_tile(const pairing_group *p, memory_arena *arena, const batchsig_task *task,
                      void *points, size_t first, size_t count) {
    size_t size = 2 * UNIFORM_SIZE * p->g.f.ops->degree;
    uint8_t *uniform = arena_alloc(arena, count, size);
    expand_task_messages(p, arena, uniform, size, task, first, count);
    map_to_curve(p, arena, points, uniform, 2, count);
}

/* Some consecutive elements of a task, and the version of their group that processes them. */
typedef struct {
    const pairing_group *p;
    size_t count;
} tile;

/* Returns the next tile of `remaining` elements, each of which takes `width` lanes. The last
 * element runs on one lane if it would be alone in its block. */
static tile choose_tile(const pairing_group *p, size_t remaining, size_t width,
                        bool multiplies_by_seed) {
    size_t blocks =
        multiplies_by_seed && p->id == BATCHSIG_GROUP_G2 ? SEED_TILE_BLOCKS : TILE_BLOCKS;
    size_t count = min_size(blocks * p->g.lanes / width, remaining);
    size_t tail = count_serial_tail(&p->g, count * width);
    return tail == count ? (tile){p->serial, count} : (tile){p, count - tail};
}

/* Runs an operation in which each result depends on one input. After SUM and PAIR, `refs` already
 * holds the results, and this only copies them to the caller's storage. */
static void run_tiles(const pairing_group *p, memory_arena *arena,
                      enum batchsig_operation operation, const batchsig_task *task,
                      const point_ref *refs) {
    bool only_copies = operation == BATCHSIG_OPERATION_ENCODE ||
                       operation == BATCHSIG_OPERATION_SUM || operation == BATCHSIG_OPERATION_PAIR;
    for (size_t first = task->first, count; first < task->count; first += count) {
        arena_mark mark = arena->top;
        tile next =
            choose_tile(p, task->count - first, operation == BATCHSIG_OPERATION_HASH ? 2 : 1,
                        operation == BATCHSIG_OPERATION_CLEAR_COFACTOR);
        const pairing_group *worker = only_copies ? p : next.p;
        const group *g = &worker->g;
        count = next.count;
        size_t blocks = group_blocks(g, count);
        void *points = only_copies || operation == BATCHSIG_OPERATION_CLEAR_COFACTOR
                           ? load_points(g, arena, &p->g, refs + first, count)
                           : alloc_points(g, arena, blocks);
        if (operation == BATCHSIG_OPERATION_DECODE)
            decode_elements(worker, arena, points, task->output + first,
                            task->bytes + first * encoded_size(p), count);
        else if (operation == BATCHSIG_OPERATION_HASH)
            hash_tile(worker, arena, task, points, first, count);
        else if (operation == BATCHSIG_OPERATION_MAP)
            map_to_curve(worker, arena, points,
                         task->bytes + first * UNIFORM_SIZE * g->f.ops->degree, 1, count);
        else if (operation == BATCHSIG_OPERATION_CLEAR_COFACTOR)
            clear_cofactor(worker, arena, points, blocks);
        if (operation == BATCHSIG_OPERATION_ENCODE)
            encode_elements(p, task->output + first * encoded_size(p), points, count);
        else
            store_results(&p->g, arena, task, convert_points(&p->g, arena, g, points, count), first,
                          count);
        arena_release(arena, mark);
    }
}

/* Writes an error code for each decoded element of `task` that is outside the subgroup. The batched
 * test can only accept, so each error comes from an exact test. */
static void check_subgroup(const pairing_group *p, memory_arena *arena, const batchsig_task *task) {
    if (task->subgroup_weights && p->id != BATCHSIG_GROUP_GT &&
        are_all_members(p, arena, task->results + task->first, task->subgroup_weights,
                        task->count - task->first))
        return;
    for (size_t first = task->first; first < task->count;) {
        arena_mark mark = arena->top;
        tile next = choose_tile(p, task->count - first, 1, true);
        const group *g = &next.p->g;
        lane_mask members[SEED_TILE_BLOCKS];
        test_membership(next.p, arena, members,
                        load_points(g, arena, &p->g, task->results + first, next.count),
                        group_blocks(g, next.count));
        for (size_t i = 0; i < next.count; i++, first++)
            if (!(members[i / g->lanes] >> i % g->lanes & 1))
                task->output[first] = BATCHSIG_ELEMENT_OUTSIDE_GROUP;
        arena_release(arena, mark);
    }
}

/* The sum becomes public, but its projective coordinates would leak the scalars, so it is
 * normalized in constant time first. */
NOINLINE void run_secret_msm(const group *g, memory_arena *arena, const batchsig_task *task) {
    size_t count = task->starts[1];
    const word **scalars = ARENA_ALLOC(arena, const word *, count);
    serial_point sum;
    for (size_t i = 0; i < count; i++)
        scalars[i] = task->scalars + i * ORDER_WORDS;
    msm_secret(g, arena, &sum, task->refs, scalars, count);
    if (declassify_word(g->ops->is_identity(g, &sum))) {
        set_identity(g, &sum);
    } else if (g->ops->weierstrass) {
        word xy[2][MAX_ELEMENT_WORDS], blocks[2][MAX_ELEMENT_WORDS];
        group_to_xy_secret(g, xy[0], xy[1], &sum);
        for (size_t k = 0; k < 2; k++)
            field_broadcast(&g->f, blocks[k], xy[k]);
        group_from_xy(g, &sum, blocks[0], blocks[1], 1);
    }
    declassify(&sum, sizeof sum);
    store_results(g, arena, task, &sum, 0, 1);
}

static void run_msm(const group *g, memory_arena *arena, const batchsig_task *task,
                    segment_list segments) {
    term_list terms = make_term_list(task->refs, task->scalars, ORDER_WORDS, ORDER_BITS,
                                     task->starts[task->count]);
    if (task->naf_width)
        msm_segments_by_nafs(g, arena, task->results, terms, segments, task->naf_width);
    else
        msm_segments_with_tail(g, arena, task->results, terms, segments);
}

NOINLINE void run_task(const batchsig_pairing *context, const pairing_group *p, memory_arena *arena,
                       enum batchsig_operation operation, const batchsig_task *task) {
    segment_list segments = {task->starts, task->count};
    const point_ref *refs = task->refs;
    if (operation == BATCHSIG_OPERATION_SECRET_SUM) {
        run_secret_msm(&p->g, arena, task);
        wipe_stack();
        return;
    }
    if (operation == BATCHSIG_OPERATION_EXPAND) {
        expand_task_messages(p, arena, task->output, EXPANDED_SIZE, task, 0, task->count);
        return;
    }
    if (operation == BATCHSIG_OPERATION_PAIR)
        pair_segments(context, arena, task->results, refs, task->g2_refs, segments);
    else if (operation == BATCHSIG_OPERATION_SUM && !task->scalars)
        add_segments(&p->g, arena, task->results, refs, segments);
    else if (operation == BATCHSIG_OPERATION_SUM)
        run_msm(&p->g, arena, task, segments);
    bool has_results = operation == BATCHSIG_OPERATION_PAIR || operation == BATCHSIG_OPERATION_SUM;
    run_tiles(p, arena, operation, task, has_results ? task->results : refs);
    if (operation == BATCHSIG_OPERATION_DECODE)
        check_subgroup(p, arena, task);
}

NOINLINE int try_task(const batchsig_pairing *context, const pairing_group *p, memory_arena *arena,
                      enum batchsig_operation operation, const batchsig_task *task) {
    ROUND_TO_NEAREST;
    if (setjmp(arena->out_of_memory))
        return BATCHSIG_NO_MEMORY;
    run_task(context, p, arena, operation, task);
    return 0;
}

int batchsig_run_task(const batchsig_pairing *context, enum batchsig_group group_id,
                      enum batchsig_operation operation, const batchsig_task *task) {
    const pairing_group *p = context->groups + group_id;
    memory_arena arena;
    arena_open(&arena, TASK_SLAB_SIZE * p->g.lanes * p->g.lanes);
    int status = try_task(context, p, &arena, operation, task);
    arena_close(&arena);
    return status;
}
