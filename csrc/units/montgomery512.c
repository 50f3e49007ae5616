/* The unit for any Weierstrass curve or scalar field with a prime of up to 512 bits. */
#define FE_WORDS 8
#define FE_KERNEL montgomery8
#define FE_FLOAT_KERNELS montgomery528
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(montgomery512) = GROUP_OPS;
