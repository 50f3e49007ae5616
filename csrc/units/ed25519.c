/* The unit for edwards25519, with a field that reduces by folding. */
#define FE_WORDS 4
#define FE_KERNEL p25519
#define FE_FLOAT_KERNELS p25519
#define FE_BITS 255
#define FE_DELTA 19
#include "group/edwards/ops.inc.h"

const group_ops UNIT_SYMBOL(ed25519) = GROUP_OPS;
