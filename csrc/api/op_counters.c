/* Counts group operations for the papers' tables, by wrapping a group's table of operations. */
#include "base/rounding.h"
#include "scheme/context.h"

typedef struct {
    group_ops counting; /* It is the first member, so a group's `ops` also points to this struct. */
    const group_ops *wrapped;
} counting_ops;

INLINE const group_ops *get_wrapped_ops(const group *g) {
    return ((const counting_ops *)g->ops)->wrapped;
}

/* As in the papers, a zero digit and the first term of a sum do not count as additions. */
static void count_runs(const group *g, memory_arena *arena, void *points, bool overwrite,
                       const ref_run *runs, size_t blocks) {
    for (size_t b = 0; b < blocks; b++) {
        size_t terms = 0;
        for (size_t step = 0; step < runs[b].steps; step++)
            terms += affine_of(runs[b].refs[step]) != g->identity;
        if (overwrite && terms == 2 && runs[b].refs[0] == runs[b].refs[1])
            g->op_counters->doublings++;
        else
            g->op_counters->additions += terms - (overwrite && terms);
    }
    get_wrapped_ops(g)->add_runs(g, arena, points, overwrite, runs, blocks);
}

static void count_add(const group *g, void *points, const void *others, size_t blocks,
                      bool subtract) {
    g->op_counters->additions += blocks;
    get_wrapped_ops(g)->add(g, points, others, blocks, subtract);
}

static void count_doublings(const group *g, void *points, size_t blocks, unsigned times,
                            const void *twists) {
    g->op_counters->doublings += blocks * times;
    get_wrapped_ops(g)->double_n(g, points, blocks, times, twists);
}

batchsig_op_counters *batchsig_enable_op_counters(batchsig_context *context) {
    ROUND_TO_NEAREST;
    if (setjmp(context->arena.out_of_memory))
        return nullptr;
    group *g = (group *)&context->serial->g;
    counting_ops *ops = ARENA_ALLOC(&context->arena, counting_ops, 1);
    g->op_counters = ARENA_ALLOC_ZEROED(&context->arena, batchsig_op_counters, 1);
    *ops = (counting_ops){*g->ops, g->ops};
    ops->counting.add_runs = count_runs;
    ops->counting.add = count_add;
    ops->counting.double_n = count_doublings;
    g->ops = &ops->counting;
    context->simd = context->serial;
    return g->op_counters;
}
