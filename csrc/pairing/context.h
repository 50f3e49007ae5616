/* The constants of BLS12-381 for one lane count. */
#ifndef BATCHSIG_PAIRING_CONTEXT_H
#define BATCHSIG_PAIRING_CONTEXT_H

#include "batchsig.h"
#include "group/group.h"
#include "hash/hash.h"

enum { FP_WORDS = 6, FP_SIZE = 48, MAX_ISOGENY_TERMS = 16 };

enum {
    SWU_A,
    SWU_B,
    SWU_Z,
    SWU_GENERIC_X,       /* This is -B / A. */
    SWU_EXCEPTIONAL_X,   /* This is B / (Z A). */
    SWU_ROOT_OF_MINUS_Z, /* Over Fp2, this is the root of minus the norm of Z. */
    SWU_HALF,
    SWU_CONSTANTS,
};

/* The constants of the simplified SWU map of RFC 9380, which gen/bls12.py defines. The `isogeny`
 * polynomials give the Jacobian X, Y / y and Z from x. */
typedef struct {
    word constant[SWU_CONSTANTS][MAX_ELEMENT_WORDS];
    size_t terms[3];
    word isogeny[3][MAX_ISOGENY_TERMS][MAX_ELEMENT_WORDS];
} swu_params;

/* Both arrays are indexed by enum batchsig_group. */
extern const curve_params pairing_curves[];
extern const swu_params swu_params_by_group[];

/* One of G1, G2 and GT, with the constants for hashing to it. */
typedef struct pairing_group {
    group g;
    enum batchsig_group id;
    const struct pairing_group *serial; /* The one-lane version, which may be this one itself. */
    const field *base; /* This is Fp. A block over Fp2 consists of two of its blocks. */
    const hasher *hashes;
    const swu_params *swu;
    const void *swu_constants, *isogeny[3]; /* These are field blocks. */
    point_ref generator;
} pairing_group;

struct batchsig_pairing {
    pairing_group groups[BATCHSIG_GROUP_COUNT];
    /* GT with one element packed across the lanes, or nullptr if there are too few lanes. */
    const group *packed;
    field order;
    hasher hashes;
    const batchsig_pairing *serial;
    memory_arena arena;
    void *allocation; /* The unaligned allocation that contains this struct. */
};

/* Returns the field block of the SWU_* constant `index` of `p`. */
INLINE const void *swu_constant(const pairing_group *p, size_t index) {
    return field_block(&p->g.f, p->swu_constants, index);
}

#endif
