/* The unit for any Weierstrass curve or scalar field with a prime of up to 560 bits. */
#define FE_WORDS 9
#define FE_LIMBS 11
#define FE_KERNEL montgomery9
#define FE_FLOAT_KERNELS montgomery572
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(montgomery560) = GROUP_OPS;
