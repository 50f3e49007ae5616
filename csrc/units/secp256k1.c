/* The unit for secp256k1, with a field that reduces by folding. */
#define FE_WORDS 4
#define FE_KERNEL secp256k1
#define FE_FLOAT_KERNELS secp256k1
#define FE_BITS 256
#define FE_DELTA 0x1000003D1
#define CURVE_A A_IS_ZERO
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(secp256k1) = GROUP_OPS;
