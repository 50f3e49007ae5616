/* The contract of field elements inside a unit. An fe holds one element per lane. Before it
 * includes this file, the unit defines the following macros.
 *
 *   FE_WORDS           is the number of 64-bit words in the modulus.
 *   FE_KERNEL          is the prefix of the field's functions in asm/.
 *   FE_FLOAT_KERNELS   names its header of floating-point products in asm/avx2 and asm/neon.
 *   FE_BITS, FE_DELTA  are defined if the modulus is 2^FE_BITS - FE_DELTA, and products are
 *                      reduced by folding. Otherwise a prime field uses Montgomery form.
 *   FE_QUADRATIC       is defined if the elements are in the extension by the square root of -1.
 *   FE_TERMS           is defined if the field is binary. It lists the exponents below FE_BITS
 *                      in the field's polynomial.
 *
 * In all operations, results may alias operands.
 *
 * With 52-bit limbs, an element is in one of three states. It is "loose" after fe_add, fe_sub,
 * fe_mul and fe_square, which means that its limbs may exceed 52 bits. IFMA ignores the excess
 * bits, so an operand of fe_mul or fe_square first needs one of these calls:
 *
 *   fe_carry(a)    makes `a` "tight", which every operation accepts.
 *   fe_factor(a)   makes `a` a "factor". This is cheaper, but leaves stale high bits in the
 *                  limbs, so a factor can only be multiplied.
 *
 * If FE_TIGHT_PRODUCTS is set, products are already tight. Formulas use fe_mul_tight or
 * fe_mul_to_factor, which then skip the carry.
 *
 * In comments, "within [k]" is a bound. In Montgomery form, the value is below k p. With folding,
 * the limbs are no larger than those of a sum of k products. Below, ka and kb are the bounds of a
 * and b.
 *
 *   fe_sub(r, a, b, k)    requires b within [k], and gives [ka + k].
 *   fe_mul(r, a, b)       gives [1 + ka kb / 16] in Montgomery form, and otherwise [1].
 *   fe_half(r, a)         gives [(ka + 1) / 2].
 *   fe_reduce(a)          makes `a` tight and within [1.01].
 *   fe_canonical(a)       makes `a` tight and below p.
 *   fe_maybe_zero(a, k)   requires `a` tight and within [k], and cheaply returns a superset of
 *                         the lanes that are 0 mod p.
 *
 * Floating-point limbs are signed, so fe_sub ignores k, and their products are tight. A product
 * accepts sums of a few tight elements, so fe_factor and fe_carry often do nothing. Instead of a
 * state, they have a limit on the product of both operands' bounds.
 *
 * Debug builds store the state and the worst-case bounds in each element, so any input exposes an
 * unsafe formula. One-lane back ends keep every element reduced, and so meet every bound. */
#ifndef BATCHSIG_FE_H
#define BATCHSIG_FE_H

#include "field/field.h"
#include "lanes/lanes.h"

#ifdef FE_TERMS
#define FE_BINARY 1
#else
#define FE_BINARY 0
#endif

#if defined(FE_DELTA) || FE_BINARY
#define FE_MONTGOMERY 0
#else
#define FE_MONTGOMERY 1
#endif

#ifdef FE_QUADRATIC
#include "field/extension/base_names.h"
#endif

#if FE_BINARY
#include "field/binary/polynomial.inc.h"
#elif LANES == 1
#include "field/prime/limbs64.inc.h"
#elif FLOAT_LIMBS && !FE_MONTGOMERY
#include "field/prime/float_folding.inc.h"
#elif FLOAT_LIMBS
#include "field/prime/float_montgomery.inc.h"
#elif !FE_MONTGOMERY
#include "field/prime/folding52.inc.h"
#else
#include "field/prime/montgomery52.inc.h"
#endif

/* FE_TIGHT_PRODUCTS is 1 if fe_mul and fe_square are calls whose results need no carry. */
#ifndef FE_TIGHT_PRODUCTS
#define FE_TIGHT_PRODUCTS (LANES == 1)
#endif

/* These are the encoding of a limb with the value 1, and the comparison of two limbs. */
#ifndef LIMB_ONE
#define LIMB_ONE 1
#define limb_equal vec_equal
#endif

#include "field/derived.inc.h"

#ifdef FE_QUADRATIC
#include "field/extension/base_names.h"
#include "field/extension/fp2.inc.h"
#else
#define FE_DEGREE 1
#endif

#include "field/ops.inc.h"

#endif
