/* The units for G2 and GT of BLS12-381. A block of Fp2 consists of two blocks of bls12_g1.c. */
#define FE_WORDS 6
#define FE_LIMBS 8
#define FE_KERNEL montgomery6
#define FE_FLOAT_KERNELS bls12
#define FE_QUADRATIC
#define FE_MAX_BOUND 128
#define CURVE_A A_IS_ZERO
#include "group/weierstrass/ops.inc.h"

#include "group/target/ops.inc.h"

const group_ops UNIT_SYMBOL(bls12_g2) = GROUP_OPS;
const group_ops UNIT_SYMBOL(bls12_gt) = TARGET_OPS;

#if LANES >= 6
#include "group/target/fp12_packed.inc.h"
#else
#define PACKED_OPS {.coordinates = 0}
#endif

const group_ops UNIT_SYMBOL(bls12_packed) = PACKED_OPS;
