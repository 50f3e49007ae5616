/* Modular inversion by division steps (Bernstein and Yang, "Fast constant-time gcd computation and
 * modular inversion", 2019). For odd f, a step maps (delta, f, g) to (1 - delta, g, (g - f)/2) if
 * delta > 0 and g is odd, and otherwise to (1 + delta, f, (g + (g mod 2) f)/2). Starting from (1,
 * p, a), the steps reach g = 0 and f = +-1. The numbers d and e maintain d a = f and e a = g mod
 * p. */
#include "field/field.h"

typedef __int128 signed_double_word;

enum {
    STEPS = 62,
    /* d and e grow by at most p/2 per round, so their magnitude stays below 2^SLACK_BITS p. */
    SLACK_BITS = 4,
    MAX_DIGITS = (MAX_WORDS * 64 + SLACK_BITS + 1) / STEPS + 1,
};
static const word DIGIT_MASK = ((word)1 << STEPS) - 1;

/* A number in radix 2^62. Only the top digit has a sign. */
typedef struct {
    int64_t digit[MAX_DIGITS];
} signed_number;

/* The matrix of STEPS steps, which map (f, g) to (u f + v g, q f + r g) / 2^STEPS. The entries are
 * in two's complement. */
typedef struct {
    word u, v, q, r;
} transition;

static transition run_steps(word *delta, word f, word g) {
    transition t = {1, 0, 0, 1};
    word minus_delta = 0 - *delta;
    for (unsigned i = 0; i < STEPS; i++) {
        word positive = value_barrier((word)((int64_t)minus_delta >> 63)), odd = word_mask(g & 1);
        g += ((f ^ positive) - positive) & odd;
        t.q += ((t.u ^ positive) - positive) & odd;
        t.r += ((t.v ^ positive) - positive) & odd;
        word swap = positive & odd;
        minus_delta = (minus_delta ^ swap) - swap - 1;
        f += g & swap; /* On a swap, f + (g - f) gives the old g. */
        t.u = (t.u + (t.q & swap)) << 1;
        t.v = (t.v + (t.r & swap)) << 1;
        g >>= 1;
    }
    *delta = 0 - minus_delta;
    return t;
}

/* Runs the same steps as run_steps in variable time, by skipping each run of even values of g. The
 * swap uses masks, because a branch on it would often be mispredicted. */
INLINE transition run_steps_var(word *delta, word f, word g) {
    transition t = {1, 0, 0, 1};
    word minus_delta = 0 - *delta;
    /* The position of this bit is the number of remaining steps. */
    for (word sentinel = (word)1 << STEPS;;) {
        unsigned zeros = (unsigned)__builtin_ctzll(g | sentinel);
        g >>= zeros;
        t.u <<= zeros;
        t.v <<= zeros;
        minus_delta -= zeros;
        sentinel >>= zeros;
        if (sentinel == 1)
            break;
        word swap = (word)((int64_t)minus_delta >> 63);
        minus_delta = (minus_delta ^ swap) - swap;
        g = (g - swap) + (f ^ swap);
        t.q += (t.u ^ swap) - swap;
        t.r += (t.v ^ swap) - swap;
        f += g & swap;
        t.u += t.q & swap;
        t.v += t.r & swap;
    }
    *delta = 0 - minus_delta;
    return t;
}

INLINE signed_double_word multiply_signed(word a, int64_t b) {
    return (signed_double_word)(int64_t)a * b;
}

/* Returns the factor m in [-2^61, 2^61) for which low + m p has a zero low digit. */
INLINE word compute_clearing_multiple(const field *f, signed_double_word low) {
    return (word)((int64_t)((word)low * f->negated_inverse << 2) >> 2);
}

/* Sets (a, b) = t (a, b) / 2^STEPS. The division is exact if `p` is nullptr, and otherwise mod
 * p. */
INLINE void apply_transition(const field *f, const transition *t, signed_number *a,
                             signed_number *b, const signed_number *p, size_t digits) {
    signed_double_word first = 0, second = 0;
    word first_multiple = 0, second_multiple = 0;
    _Pragma("GCC unroll 5") for (size_t i = 0; i < digits; i++) {
        first += multiply_signed(t->u, a->digit[i]) + multiply_signed(t->v, b->digit[i]);
        second += multiply_signed(t->q, a->digit[i]) + multiply_signed(t->r, b->digit[i]);
        if (p && i == 0) {
            first_multiple = compute_clearing_multiple(f, first);
            second_multiple = compute_clearing_multiple(f, second);
        }
        if (p) {
            first += multiply_signed(first_multiple, p->digit[i]);
            second += multiply_signed(second_multiple, p->digit[i]);
        }
        if (i) {
            a->digit[i - 1] = (int64_t)((word)first & DIGIT_MASK);
            b->digit[i - 1] = (int64_t)((word)second & DIGIT_MASK);
        }
        first >>= STEPS;
        second >>= STEPS;
    }
    a->digit[digits - 1] = (int64_t)first;
    b->digit[digits - 1] = (int64_t)second;
}

static signed_number from_words(const field *f, const word *a, size_t digits) {
    signed_number n = {{0}};
    for (size_t i = 0; i < digits; i++)
        n.digit[i] = (int64_t)words_bits(a, f->words, STEPS * i, STEPS);
    return n;
}

/* Sets r = sign * d mod p, as canonical words. */
static void to_words(const field *f, word *r, const signed_number *d, int64_t sign,
                     const signed_number *p, size_t digits) {
    word value[MAX_WORDS + 2] = {0}, multiple[MAX_WORDS + 1] = {0};
    signed_double_word sum = 0;
    for (size_t i = 0; i < digits; i++, sum >>= STEPS) {
        sum += multiply_signed((word)sign, d->digit[i]) +
               multiply_signed(1 << SLACK_BITS, p->digit[i]);
        double_word shifted = (double_word)((word)sum & DIGIT_MASK) << STEPS * i % 64;
        value[STEPS * i / 64] |= (word)shifted;
        value[STEPS * i / 64 + 1] |= (word)(shifted >> 64);
    }
    multiple[f->words] = words_add_multiple(multiple, f->modulus, 1 << SLACK_BITS, f->words);
    for (unsigned i = 0; i <= SLACK_BITS; i++) {
        words_reduce_once(value, 0, multiple, f->words + 1);
        words_shift_right(multiple, 1, f->words + 1);
    }
    words_copy(r, value, f->words);
}

INLINE void invert(const field *prime_field, word *r, const word *a, bool secret, size_t digits) {
    /* The step count is from Theorem 11.2 of the paper. */
    size_t rounds = divide_up((49 * prime_field->bits + 57) / 17, STEPS);
    DEBUG_ASSERT(rounds < 2 << SLACK_BITS);
    signed_number p = from_words(prime_field, prime_field->modulus, digits);
    signed_number f = p, g = from_words(prime_field, a, digits), d = {{0}}, e = {{1}};
    word delta = 1;
    while (rounds-- && (secret || !words_are_zero((const word *)g.digit, digits))) {
        transition t = secret ? run_steps(&delta, (word)f.digit[0], (word)g.digit[0])
                              : run_steps_var(&delta, (word)f.digit[0], (word)g.digit[0]);
        apply_transition(prime_field, &t, &f, &g, nullptr, digits);
        apply_transition(prime_field, &t, &d, &e, &p, digits);
    }
    to_words(prime_field, r, &d, f.digit[digits - 1] >> 63 | 1, &p, digits);
}

INLINE size_t count_digits(const field *f) { return (f->bits + SLACK_BITS + 1) / STEPS + 1; }

void field_invert_words(const field *f, word *r, const word *a) {
    invert(f, r, a, true, count_digits(f));
}

void field_invert_words_var(const field *f, word *r, const word *a) {
    /* The loops are unrolled for primes of about 256 bits. */
    if (count_digits(f) == 5)
        invert(f, r, a, false, 5);
    else
        invert(f, r, a, false, count_digits(f));
}
