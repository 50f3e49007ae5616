/* The unit for any Weierstrass curve or scalar field with a prime of up to 384 bits. */
#define FE_WORDS 6
#define FE_KERNEL montgomery6
#define FE_FLOAT_KERNELS montgomery396
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(montgomery384) = GROUP_OPS;
