/* One prime field element on 64-bit words, in constant time; field/fe.h has the contract. A
 * Montgomery element is always below p, with R = 2^(64 FE_WORDS). With folding, an element is any
 * value of FE_WORDS words. */

#undef FE_LIMBS
enum { WHOLE_WORDS = FE_WORDS };
#define FE_LIMBS ((size_t)WHOLE_WORDS)
#define EACH_LIMB(i) UNROLL for (size_t i = 0; i < FE_LIMBS; i++)

typedef struct {
    word limb[FE_LIMBS];
} fe;

#define FOLD ((word)FE_DELTA << (64 * FE_WORDS - FE_BITS)) /* This is 2^(64 FE_WORDS) mod p. */

#if !HAVE_KERNELS
#include "field/prime/kernels.inc.h"
#elif HAVE_X86_64 && (!FE_MONTGOMERY || defined(FE_P256))
#include "field/prime/kernels_x86_64.inc.h"
#else
#define kernel_add PASTE(FE_KERNEL, _add)
#define kernel_sub PASTE(FE_KERNEL, _sub)
#define kernel_mul PASTE(FE_KERNEL, _mul)
#define kernel_square PASTE(FE_KERNEL, _square)
#define kernel_half PASTE(FE_KERNEL, _half)
void kernel_half(word *r, const word *a, const field *f);
void kernel_add(word *r, const word *a, const word *b, const field *f);
void kernel_sub(word *r, const word *a, const word *b, const field *f);
void kernel_mul(word *r, const word *a, const word *b, const field *f);
void kernel_square(word *r, const word *a, const field *f);
#endif

static void fe_init(field *f) {
    field_power_of_two(f, f->one, FE_MONTGOMERY * 64 * FE_WORDS);
    field_power_of_two(f, f->r_squared, FE_MONTGOMERY * 128 * FE_WORDS);
}

INLINE void fe_add(const field *f, fe *r, const fe *a, const fe *b) {
    kernel_add(r->limb, a->limb, b->limb, f);
}

INLINE void fe_sub(const field *f, fe *r, const fe *a, const fe *b, unsigned k) {
    (void)k;
    kernel_sub(r->limb, a->limb, b->limb, f);
}

INLINE void fe_mul(const field *f, fe *r, const fe *a, const fe *b) {
    kernel_mul(r->limb, a->limb, b->limb, f);
}

INLINE void fe_square(const field *f, fe *r, const fe *a) { kernel_square(r->limb, a->limb, f); }

INLINE void fe_half(const field *f, fe *r, const fe *a) { kernel_half(r->limb, a->limb, f); }

INLINE void fe_set_tight(fe *a, double bound) { (void)a, (void)bound; }
INLINE void fe_carry(const field *f, fe *a) { (void)f, (void)a; }
INLINE void fe_factor(const field *f, fe *a) { (void)f, (void)a; }
INLINE void fe_reduce(const field *f, fe *a) { (void)f, (void)a; }

INLINE void fe_canonical(const field *f, fe *a) {
    (void)f, (void)a;
#if !FE_MONTGOMERY
    for (size_t multiples = 1 << (64 * FE_WORDS - FE_BITS); multiples; multiples--)
        words_reduce_once(a->limb, 0, f->modulus, FE_WORDS);
#endif
}

INLINE void fe_canonical_from_tight(const field *f, fe *a) { fe_canonical(f, a); }

/* With folding, this misses the value 2 p, which fits in the words only for the Edwards curve. */
INLINE lane_mask fe_maybe_zero(const field *f, const fe *a, unsigned k) {
    (void)k;
    return a->limb[0] == 0 || (!FE_MONTGOMERY && a->limb[0] == f->modulus[0]);
}

INLINE void fe_select(fe *r, lane_mask choose_a, const fe *a, const fe *b) {
    words_select(r->limb, choose_a & 1, a->limb, b->limb, FE_LIMBS);
}

INLINE void fe_unpack(fe *r, const vec words[FE_WORDS], double bound) {
    (void)bound;
    words_copy(r->limb, words, FE_WORDS);
}

/* The result may exceed p, which is allowed for one operand of a product. */
INLINE void fe_unpack_any(const field *f, fe *r, const vec words[FE_WORDS]) {
    (void)f;
    fe_unpack(r, words, 1);
}

INLINE void fe_pack(vec words[FE_WORDS], const fe *a) { words_copy(words, a->limb, FE_WORDS); }
