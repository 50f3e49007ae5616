/* The unit for P-256, with a Montgomery reduction that is specialized for its prime. */
#define FE_WORDS 4
#define FE_KERNEL p256
#define FE_FLOAT_KERNELS p256
#define FE_P256
#define FE_SPARSE_LIMBS 0x1A
#define FE_LARGE_TOP_LIMB
#define CURVE_A A_IS_MINUS_THREE
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(p256) = GROUP_OPS;
