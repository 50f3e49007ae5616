/* The unit for G1 of BLS12-381. Its blocks have the format of the parts of an Fp2 block in
 * bls12.c. */
#define FE_WORDS 6
#define FE_KERNEL montgomery6
#define FE_FLOAT_KERNELS bls12
#define CURVE_A A_IS_ZERO
#include "group/weierstrass/ops.inc.h"

const group_ops UNIT_SYMBOL(bls12_g1) = GROUP_OPS;
