/* The code that all prime fields on floating-point limbs share, apart from products; field/fe.h has
 * the contract. Each limb is a double that holds a signed integer, and lane j of an element is the
 * sum of limb[i][j] 2^limb_position(i). All arithmetic on limbs is exact, provided that the CPU
 * rounds to nearest (see base/rounding.h). No value is subnormal, so timing is independent of data.
 *
 * A limb of w bits is "within u units" if its magnitude is at most u 2^(w - 1). The generated
 * header FE_FLOAT_KERNELS has the products, their limits in units, and the number and total width
 * of the limbs. gen/float_fields.py describes those. */
#include "base/rounding.h"

#define FLOAT_LANES(value) {value, value, value, value}
#define QUOTE(text) #text
/* clang-format off */
#define KERNEL_HEADER(backend, name) QUOTE(asm/backend/name.h)
/* clang-format on */
#include KERNEL_HEADER(BACKEND, FE_FLOAT_KERNELS)

#undef FE_LIMBS
#define FE_LIMBS FE_FLOAT_LIMBS
#define FE_TIGHT_PRODUCTS 1
#define LIMB_ONE 0x3FF0000000000000 /* This is the encoding of 1.0. */
#define limb_equal float_equal
#define EACH_LIMB(i) UNROLL for (size_t i = 0; i < FE_LIMBS; i++)

/* Doubles from 2^52 to 2^53 are integers, so adding this rounds a number below 2^51 to one. */
#define ROUNDING_BIAS 0x1.8p52

enum { TOP = FE_LIMBS - 1 };

/* The limbs of an unreduced product continue the sequence, so `index` may exceed TOP. */
INLINE unsigned limb_position(size_t index) {
    return (unsigned)((index * FE_FLOAT_BITS + TOP) / FE_LIMBS);
}

INLINE unsigned limb_width(size_t index) { return limb_position(index + 1) - limb_position(index); }
INLINE double limb_radix(size_t index) { return (double)((word)1 << limb_width(index)); }

typedef struct {
    double limb;  /* The bound of each limb, in units. */
    double value; /* The bound of the element's magnitude, in multiples of p. */
} fe_bounds;

typedef struct {
    vec limb[FE_LIMBS];
    DEBUG_ONLY(fe_bounds bounds;)
} fe;

#ifdef BATCHSIG_DEBUG
/* Records the worst-case bounds of `a`, and asserts that its limbs are integers that meet them. */
static void fe_set_bounds(fe *a, double limb, double value) {
    a->bounds = (fe_bounds){limb, value};
    for (size_t i = 0; i < FE_LIMBS; i++) {
        double lanes[LANES], limit = limb * limb_radix(i) / 2;
        vec_store(lanes, a->limb[i]);
        DEBUG_ASSERT(limit < 0x1p53);
        for (size_t lane = 0; lane < LANES; lane++)
            DEBUG_ASSERT(__builtin_fabs(lanes[lane]) <= limit &&
                         lanes[lane] == (double)(int64_t)lanes[lane]);
    }
}

/* Asserts that the kernels are exact for a product whose factors' bounds multiply to `units`. */
static void check_product(double units) {
    DEBUG_ASSERT(units <= MAX_PRODUCT_UNITS && is_default_float_control(read_float_control()));
}
#endif

/* Declares that the limbs just written to `a` are carried, and that `a` is within [bound]. */
INLINE void fe_set_tight(fe *a, double bound) {
    (void)a, (void)bound;
    DEBUG_ONLY(fe_set_bounds(a, bound ? CARRIED_UNITS : 0, bound);)
}

/* Converts `a`, in two's complement, to the encodings of limbs within one unit. */
static void split_limbs(word limbs[FE_LIMBS], const word a[FE_WORDS + 1]) {
    int64_t carry = 0;
    for (size_t i = 0; i < FE_LIMBS; i++) {
        unsigned width = limb_width(i);
        int64_t limb = (int64_t)words_bits(a, FE_WORDS + 1, limb_position(i), width) + carry;
        /* With folding, the top limb of p has all its bits, and must stay positive. */
        carry = i < TOP || a[FE_WORDS] >> 63 ? (limb + ((int64_t)1 << (width - 1))) >> width : 0;
        memcpy(limbs + i, &(double){(double)(limb - carry * ((int64_t)1 << width))}, sizeof(word));
    }
}

/* Converts the canonical `a` to the limbs of its representative between -p/2 and p/2. */
static void split_centered(const field *f, word limbs[FE_LIMBS], const word a[FE_WORDS]) {
    word value[FE_WORDS + 1] = {0}, negated[FE_WORDS], difference[FE_WORDS];
    words_copy(value, a, FE_WORDS);
    words_sub(negated, f->modulus, a, FE_WORDS);
    if (words_sub(difference, negated, a, FE_WORDS))
        value[FE_WORDS] = 0 - words_sub(value, a, f->modulus, FE_WORDS);
    split_limbs(limbs, value);
}

/* Sets a = a/2 mod p, for canonical words. */
static void halve_words(const field *f, word a[FE_WORDS]) {
    word even[FE_WORDS + 1] = {0};
    words_copy(even, a, FE_WORDS);
    if (a[0] & 1)
        even[FE_WORDS] = words_add(even, a, f->modulus, FE_WORDS);
    for (size_t i = 0; i < FE_WORDS; i++)
        a[i] = even[i] >> 1 | even[i + 1] << 63;
}

INLINE double decode_limb(word encoding) {
    double limb;
    memcpy(&limb, &encoding, sizeof limb);
    return limb;
}

static void init_limb_constants(field *f) {
    word p[FE_WORDS + 1] = {0}, half[FE_WORDS] = {1};
    words_copy(p, f->modulus, FE_WORDS);
    split_limbs(f->limbs, p);
    halve_words(f, half);
    split_centered(f, f->floating.half, half);
    unsigned unused_bits = 64 - limb_width(0);
    f->floating.negated_inverse =
        (double)((int64_t)(f->negated_inverse << unused_bits) >> unused_bits);
    /* With 16 bits of p in its two top limbs, the lower limbs barely affect a quotient. */
    DEBUG_ASSERT(f->bits >= limb_position(TOP - 1) + 16);
    f->floating.top_reciprocal =
        1 / (decode_limb(f->limbs[TOP]) * limb_radix(TOP - 1) + decode_limb(f->limbs[TOP - 1]));
}

/* Returns `a` times `factor`, rounded to an integer. The result must be below 2^51. */
INLINE vec round_product(vec a, double factor) {
    vec bias = float_set(ROUNDING_BIAS);
    return float_sub(float_fma(a, float_set(factor), bias), bias);
}

/* Leaves limb `index` within one unit, and returns the carry that it removed. */
INLINE vec extract_carry(vec *limb, size_t index) {
    vec carry = round_product(*limb, 1 / limb_radix(index));
    *limb = float_fma(carry, float_set(-limb_radix(index)), *limb);
    return carry;
}

/* Carries each of `count` `limbs` except the last into the next. A carry is below 2^11 and is not
 * carried further, so the steps are independent. */
INLINE void carry_limbs(vec *limbs, size_t count) {
    vec carry = extract_carry(limbs, 0);
    UNROLL for (size_t i = 1; i + 1 < count; i++) {
        vec next = extract_carry(limbs + i, i);
        limbs[i] = float_add(limbs[i], carry);
        carry = next;
    }
    limbs[count - 1] = float_add(limbs[count - 1], carry);
}

/* Returns -a/p mod 2^limb_width(0), within one unit, for an integer `a` below 2^52. */
INLINE vec compute_clearing_multiple(const field *f, vec a) {
    vec bias = float_set(ROUNDING_BIAS * limb_radix(0));
    vec inverse = float_set(f->floating.negated_inverse);
    return float_fma(a, inverse, float_sub(bias, float_fma(a, inverse, bias)));
}

/* Subtracts the nearest multiple of p from `a`, and does not carry. The assertion permits one to
 * add p. With folding, the top limb of p is within two units. */
INLINE void subtract_nearest_multiple(const field *f, fe *a) {
    vec *limbs = a->limb;
    DEBUG_ASSERT((a->bounds.limb + (a->bounds.value + 2) * (2 - FE_MONTGOMERY)) * limb_radix(0) <
                 0x1p54);
    vec leading = float_fma(limbs[TOP], float_set(limb_radix(TOP - 1)), limbs[TOP - 1]);
    vec negated_quotient = round_product(leading, -f->floating.top_reciprocal);
    EACH_LIMB(i) {
        limbs[i] = float_fma(negated_quotient, vec_set(f->limbs[i]), limbs[i]);
    }
}

/* Splits `words` into limbs that are not negative, and so within two units. */
INLINE void limbs_from_words(fe *r, const vec *words, size_t word_count) {
    vec exponent = float_set(0x1p52);
    EACH_LIMB(i) {
        size_t index = limb_position(i) / 64;
        unsigned shift = limb_position(i) % 64;
        vec limb = index >= word_count ? vec_set(0) : vec_shr(words[index], shift);
        if (shift + limb_width(i) > 64 && index + 1 < word_count)
            limb = vec_or(limb, vec_shl(words[index + 1], 64 - shift));
        if (i < TOP)
            limb = vec_and(limb, vec_set(((word)1 << limb_width(i)) - 1));
        r->limb[i] = float_sub(vec_or(limb, exponent), exponent);
    }
}

/* Packs the limbs of `a`, which must be canonical, into 64-bit `words`. */
INLINE void fe_pack(vec words[FE_WORDS], const fe *a) {
    vec exponent = float_set(0x1p52);
    UNROLL for (size_t i = 0; i < FE_WORDS; i++) { words[i] = vec_set(0); }
    EACH_LIMB(i) {
        size_t index = limb_position(i) / 64;
        unsigned shift = limb_position(i) % 64;
        vec limb = vec_xor(float_add(a->limb[i], exponent), exponent);
        words[index] = vec_or(words[index], vec_shl(limb, shift));
        if (shift + limb_width(i) > 64 && index + 1 < FE_WORDS)
            words[index + 1] = vec_shr(limb, 64 - shift);
    }
}

INLINE void fe_select(fe *r, lane_mask choose_a, const fe *a, const fe *b) {
    DEBUG_ONLY(fe_bounds x = a->bounds, y = b->bounds;)
    EACH_LIMB(i) {
        r->limb[i] =
            vec_barrier(vec_select(choose_a, vec_barrier(a->limb[i]), vec_barrier(b->limb[i])));
    }
    DEBUG_ONLY(
        fe_set_bounds(r, x.limb > y.limb ? x.limb : y.limb, x.value > y.value ? x.value : y.value);)
}

INLINE void fe_add(const field *f, fe *r, const fe *a, const fe *b) {
    (void)f;
    EACH_LIMB(i) {
        r->limb[i] = float_add(a->limb[i], b->limb[i]);
    }
    DEBUG_ONLY(
        fe_set_bounds(r, a->bounds.limb + b->bounds.limb, a->bounds.value + b->bounds.value);)
}

/* Limbs are signed, so a difference needs no multiple of p. */
INLINE void fe_sub(const field *f, fe *r, const fe *a, const fe *b, unsigned k) {
    (void)f, (void)k;
    EACH_LIMB(i) {
        r->limb[i] = float_sub(a->limb[i], b->limb[i]);
    }
    DEBUG_ONLY(
        fe_set_bounds(r, a->bounds.limb + b->bounds.limb, a->bounds.value + b->bounds.value);)
}

/* Halving a limb leaves a remainder of -1, 0 or 1, which moves to the limb below. The remainder of
 * the lowest limb is multiplied by 1/2 mod p. */
INLINE void fe_half(const field *f, fe *r, const fe *a) {
    vec halves[FE_LIMBS], remainders[FE_LIMBS];
    DEBUG_ASSERT(a->bounds.limb * limb_radix(0) / 4 < 0x1p51);
    EACH_LIMB(i) {
        halves[i] = round_product(a->limb[i], 0.5);
        remainders[i] = float_fma(halves[i], float_set(-2), a->limb[i]);
    }
    EACH_LIMB(i) {
        if (i < TOP)
            halves[i] = float_fma(remainders[i + 1], float_set(limb_radix(i) / 2), halves[i]);
        r->limb[i] = float_fma(remainders[0], vec_set(f->floating.half[i]), halves[i]);
    }
    DEBUG_ONLY(fe_set_bounds(r, a->bounds.limb / 2 + 2.001, a->bounds.value / 2 + 0.501);)
}

/* Returns floor(limb / limb_radix(index)). */
INLINE vec compute_floor_carry(vec limb, size_t index) {
    return float_floor(float_mul(limb, float_set(1 / limb_radix(index))));
}

/* Makes `a` the integer from 0 to p - 1, with limbs that are not negative. */
INLINE void fe_canonical(const field *f, fe *a) {
    subtract_nearest_multiple(f, a);
    /* Horner's rule rounds only sums above 2^53, whose sign the lower limbs cannot change. */
    vec approximation = a->limb[TOP];
    UNROLL for (size_t i = TOP; i--;) {
        approximation = float_fma(approximation, float_set(limb_radix(i)), a->limb[i]);
    }
    vec negative = float_less(approximation, float_set(0));
    EACH_LIMB(i) {
        a->limb[i] = float_add(a->limb[i], vec_and(negative, vec_set(f->limbs[i])));
    }
    UNROLL for (size_t i = 0; i < TOP; i++) {
        vec carry = compute_floor_carry(a->limb[i], i);
        a->limb[i] = float_fma(carry, float_set(-limb_radix(i)), a->limb[i]);
        a->limb[i + 1] = float_add(a->limb[i + 1], carry);
    }
    DEBUG_ONLY(fe_set_bounds(a, 2, 1);)
}

INLINE void fe_canonical_from_tight(const field *f, fe *a) { fe_canonical(f, a); }

/* If a = j p, then the multiple that clears its lowest limb is -j. */
INLINE lane_mask fe_maybe_zero(const field *f, const fe *a, unsigned k) {
    enum { MAX_MULTIPLE = 256 };
    (void)k;
    DEBUG_ASSERT(a->bounds.value < MAX_MULTIPLE && a->bounds.limb * limb_radix(0) / 2 < 0x1p52);
    vec multiple = compute_clearing_multiple(f, a->limb[0]);
    vec is_small =
        float_less(float_mul(multiple, multiple), float_set(MAX_MULTIPLE * MAX_MULTIPLE));
    return vec_test(is_small, is_small);
}
