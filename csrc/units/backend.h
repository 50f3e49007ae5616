/* The table of everything that is compiled for one back end. */
#ifndef BATCHSIG_BACKEND_H
#define BATCHSIG_BACKEND_H

#include "group/group.h"
#include "hash/hash.h"

typedef struct {
    /* A unit is nullptr if this back end leaves it to its one-lane back end. */
    const group_ops *units[UNIT_COUNT];
    const compressor *compressors; /* This array is indexed by hash family. */
} backend;

extern const backend backend_avx512, backend_avx2, backend_x86_64, backend_neon, backend_aarch64,
    backend_portable, backend_emulated;

#endif
