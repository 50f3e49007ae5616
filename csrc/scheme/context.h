/* The constants and tables that are computed once for a curve and a back end. */
#ifndef BATCHSIG_CONTEXT_H
#define BATCHSIG_CONTEXT_H

#include "batchsig.h"
#include "hash/hash.h"
#include "multiply/naf.h"
#include "multiply/secret.h"

/* A group, its scalar field and its generator's comb, for one lane count. */
typedef struct {
    group g;
    field order;
    comb_set generator;
} group_context;

typedef struct simd_tables simd_tables;

struct batchsig_context {
    /* These are equal on a one-lane back end. Otherwise `simd` has no comb, and jobs use the copy
     * in `simd_tables`. */
    const group_context *simd, *serial;
    simd_tables *simd_tables; /* It is accessed atomically, and is nullptr until a job needs it. */
    naf_table generator_naf;  /* It is defined if the serial group supports NAFs. */
    comb_set secret_comb;     /* This comb is narrow, because signing reads every entry. */
    hasher hashes;
    memory_arena arena;
};

/* Returns a reference to the generator G of `group_ctx`, which is the first entry of its comb. */
INLINE point_ref generator_ref(const group_context *group_ctx) {
    return (point_ref)group_ctx->generator.affines;
}

/* Sets (x, y) = scalar G in constant time. `scalar` is below the order. If it is 0, the result is
 * undefined. */
INLINE void multiply_generator(const batchsig_context *context, word *x, word *y,
                               const word *scalar) {
    serial_point point;
    comb_multiply_secret(&context->serial->g, &point, &context->secret_comb, scalar);
    group_to_xy_secret(&context->serial->g, x, y, &point);
}

#endif
