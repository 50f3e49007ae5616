/* Compiles the real point formulas over a field of a few bits, whose arithmetic replaces
 * field/fe.h. It is compiled for each of TINY_edwards, TINY_prime and TINY_binary, on one lane and
 * on eight. */
#define BATCHSIG_FE_H
#include "field/field.h"
#include "lanes/lanes.h"

#ifdef TINY_binary
#define FE_BINARY 1
#define FE_BITS g->f.bits
#else
#define FE_BINARY 0
#endif

/* The higher layers need elements of two words. The second word is always 0. */
#define FE_WORDS 2
#define FE_LIMBS ((size_t)1 + FE_BINARY)
#define FE_MONTGOMERY 0
#define FE_DEGREE 1
#define FE_TIGHT_PRODUCTS 1
#define LIMB_ONE 1
#define limb_equal vec_equal
#define EACH_LIMB(i) for (size_t i = 0; i < FE_LIMBS; i++)

typedef struct {
    vec limb[FE_LIMBS];
} fe;

#if FE_BINARY
extern const word tiny_polynomials[]; /* This array is indexed by degree. */

static word reduced(const field *f, double_word a) {
    for (unsigned bit = a >> 64 ? 128 : 64 - __builtin_clzll((word)a | 1); bit-- > f->bits;)
        a ^= (a >> bit & 1) * tiny_polynomials[f->bits] << (bit - f->bits);
    return (word)a;
}

static word product(word a, word b) { return b ? (b & 1) * a ^ product(a << 1, b >> 1) : 0; }

#define SUM (A ^ B)
#define DIFFERENCE SUM
#else
static word reduced(const field *f, double_word a) {
    return a >> 32 ? (word)(a % f->modulus[0]) : (uint32_t)a % (uint32_t)f->modulus[0];
}

static word product(word a, word b) { return a * b; }

#define SUM (A + B)
#define DIFFERENCE (A + f->modulus[0] - B)
#endif

#define A ((const word *)a)[lane]
#define B ((const word *)b)[lane]
#define SET_LANES(r, value)                                                                        \
    fe result = {0};                                                                               \
    for (size_t lane = 0; lane < LANES; lane++)                                                    \
        ((word *)&result)[lane] = reduced(f, value);                                               \
    *r = result

static void fe_init(field *f) {
    f->words = FE_WORDS;
    f->bits -= FE_BINARY;
    f->one[0] = 1;
    f->inverse_exponent[0] = f->modulus[0] - 2;
    field_power_of_two(f, f->word_shift, 64 * FE_WORDS);
}

NOINLINE void fe_add(const field *f, fe *r, const fe *a, const fe *b) { SET_LANES(r, SUM); }
NOINLINE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    SET_LANES(r, product(A, B));
}
NOINLINE void fe_square(const field *f, fe *r, const fe *a) { fe_mul(f, r, a, a); }

NOINLINE void fe_sub(const field *f, fe *r, const fe *a, const fe *b, unsigned k) {
    (void)k;
    SET_LANES(r, DIFFERENCE);
}

NOINLINE void fe_half(const field *f, fe *r, const fe *a) {
    SET_LANES(r, A * (f->modulus[0] + 1) / 2);
}

NOINLINE void fe_unpack_any(const field *f, fe *r, const vec a[FE_WORDS]) {
    const vec *b = a + 1;
    SET_LANES(r, (double_word)B << 64 | A);
}

NOINLINE void fe_unpack(fe *r, const vec words[FE_WORDS], double bound) {
    (void)bound;
    memcpy(r, words, sizeof *r);
}

NOINLINE void fe_pack(vec words[FE_WORDS], const fe *a) {
    words[0] = a->limb[0];
    words[1] = vec_set(0);
}

NOINLINE void fe_select(fe *r, lane_mask choose_a, const fe *a, const fe *b) {
    EACH_LIMB(i) {
        r->limb[i] = vec_select(choose_a, a->limb[i], b->limb[i]);
    }
}

/* As in the real fields, this returns a superset of the zero lanes. */
NOINLINE lane_mask fe_maybe_zero(const field *f, const fe *a, unsigned k) {
    (void)f, (void)k;
    return ALL_LANES ^ vec_test(a->limb[0], vec_set(15));
}

NOINLINE void fe_set_tight(fe *a, double bound) { (void)a, (void)bound; }
NOINLINE void fe_carry(const field *f, fe *a) { (void)f, (void)a; }
#define fe_factor fe_carry
#define fe_reduce fe_carry
#define fe_canonical fe_carry
#define fe_canonical_from_tight fe_carry

#include "field/derived.inc.h"
#include "field/ops.inc.h"

#ifdef TINY_edwards
#include "group/edwards/ops.inc.h"
#else
#include "group/weierstrass/ops.inc.h"
#endif

const group_ops UNIT_SYMBOL(NAME) = GROUP_OPS;
