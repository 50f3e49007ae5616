/* The unit for any Weierstrass curve or scalar field with a prime of up to 192 bits. */
#define FE_WORDS 3
#define FE_KERNEL montgomery3
#define FE_FLOAT_KERNELS montgomery220
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(montgomery192) = GROUP_OPS;
