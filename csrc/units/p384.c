/* The unit for P-384, with a Montgomery reduction that is specialized for its prime. */
#define FE_WORDS 6
#define FE_KERNEL montgomery6
#define FE_FLOAT_KERNELS montgomery396
#define FE_FULL_FROM 3
#define CURVE_A A_IS_MINUS_THREE
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(p384) = GROUP_OPS;
