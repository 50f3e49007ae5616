/* The unit for any Weierstrass curve or scalar field with a prime of up to 256 bits. */
#define FE_WORDS 4
#define FE_KERNEL montgomery4
#define FE_FLOAT_KERNELS montgomery264
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(montgomery256) = GROUP_OPS;
