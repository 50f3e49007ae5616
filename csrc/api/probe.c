/* The entry points of batchsig_probe.h, which expose field arithmetic and GLV decompositions. */
#include "api/job.h"
#include "batchsig_probe.h"
#include "method/glv/glv.h"

NOINLINE void run_field_operation(const field *f, memory_arena *arena,
                                  enum batchsig_probe operation, word *r, const word *a,
                                  const word *b, size_t count) {
    const field_ops *ops = f->ops;
    size_t blocks = field_blocks(f, count);
    void *x = field_alloc(f, arena, blocks), *y = field_alloc(f, arena, blocks);
    ops->load(f, x, a, f->words, count, MONTGOMERY_FORM);
    ops->load(f, y, b, f->words, count, MONTGOMERY_FORM);
    if (operation == BATCHSIG_PROBE_ADD)
        ops->add(f, x, x, y, blocks);
    else if (operation == BATCHSIG_PROBE_SUB)
        ops->sub(f, x, x, y, blocks);
    else if (operation == BATCHSIG_PROBE_MUL)
        ops->mul(f, x, x, y, blocks);
    else if (operation == BATCHSIG_PROBE_SQUARE)
        ops->square(f, x, x, blocks);
    else if (operation == BATCHSIG_PROBE_POW)
        ops->pow(f, x, x, blocks, b);
    else if (operation == BATCHSIG_PROBE_INVERT)
        ops->invert_var(f, arena, x, blocks);
    ops->store(f, r, f->words, x, count, MONTGOMERY_FORM);
    for (size_t i = 0; i < count && operation == BATCHSIG_PROBE_INVERT_SECRET; i++)
        field_invert_words(f, r + i * f->words, r + i * f->words);
}

int batchsig_probe_field(const batchsig_context *context, bool scalars,
                         enum batchsig_probe operation, uint64_t *r, const uint64_t *a,
                         const uint64_t *b, size_t count) {
    memory_arena arena;
    arena_open(&arena, 0);
    ROUND_TO_NEAREST;
    if (setjmp(arena.out_of_memory)) {
        arena_close(&arena);
        return BATCHSIG_NO_MEMORY;
    }
    run_field_operation(scalars ? &context->simd->order : &context->simd->g.f, &arena, operation, r,
                        a, b, count);
    arena_close(&arena);
    return 0;
}

int batchsig_probe_fractions(batchsig_job *handle, const batchsig_options *options,
                             uint64_t *parts) {
    ENTER_JOB(handle);
    memcpy(parts, find_fractions(job, job->v, job->count, options).parts,
           job->count * count_fraction_parts(options->method) * sizeof(signed_scalar));
    return 0;
}
