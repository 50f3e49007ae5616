/* The unit for P-521, with a Montgomery reduction that is specialized for its prime. */
#define FE_WORDS 9
#define FE_LIMBS 11
#define FE_KERNEL p521
#define FE_FLOAT_KERNELS p521
#define FE_SPARSE_LIMBS 0x400
#define FE_FULL_FROM 1
#define FE_MERSENNE
#define CURVE_A A_IS_MINUS_THREE
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(p521) = GROUP_OPS;
