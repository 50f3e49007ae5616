/* Computes the Jacobi symbol (g / f) by the division steps of Bernstein and Yang, in the variant
 * that adds and never subtracts. f and g stay positive, so their low bits determine each change of
 * the symbol's sign. field/bignum/jacobi.inc.h runs the same steps in lanes. */
#include "field/jacobi.h"

#include "field/field.h"

/* The sign depends on f mod 8, so the low words of f and g determine 62 steps. A random input takes
 * about three steps for each bit, and a small one mod 2^521 - 1 can take over six. */
enum { ROUND_STEPS = 62, ROUNDS_PER_WORD = 12, MAX_CANCELLED_BITS = 6 };

typedef struct {
    word f[MAX_WORDS], g[MAX_WORDS];
    int minus_delta;
    word sign; /* Bit 0 is set if the symbol of the input is minus that of f and g. */
} jacobi_state;

/* One row of a round's matrix: the number is (of_f f + of_g g) / 2^ROUND_STEPS. `low` has its low
 * bits. The two factors sum to at most 2^ROUND_STEPS. */
typedef struct {
    word low, of_f, of_g;
} combination;

/* Runs ROUND_STEPS steps on the low words of `state`, and writes the new f and g to `rows`. */
INLINE void run_steps(jacobi_state *state, combination rows[2]) {
    combination f = {state->f[0], 1, 0}, g = {state->g[0], 0, 1};
    int minus_delta = state->minus_delta;
    word sign = state->sign;
    for (int remaining = ROUND_STEPS;;) {
        int zeros = __builtin_ctzll(g.low | (word)1 << remaining);
        g.low >>= zeros;
        f.of_f <<= zeros;
        f.of_g <<= zeros;
        minus_delta -= zeros;
        remaining -= zeros;
        sign ^= (word)zeros & (f.low >> 1 ^ f.low >> 2); /* (2 / f) is -1 for f = 3 or 5 mod 8. */
        if (!remaining)
            break;
        if (minus_delta < 0) {
            combination old_f = f;
            f = g;
            g = old_f;
            minus_delta = -minus_delta;
            sign ^= (f.low & g.low) >> 1; /* This is quadratic reciprocity. */
        }
        /* This merges the steps before the next swap. f (f^2 - 2) is -1/f mod 64. */
        size_t bits =
            min_size(min_size((size_t)minus_delta + 1, (size_t)remaining), MAX_CANCELLED_BITS);
        word factor = g.low * f.low * (f.low * f.low - 2) & (((word)1 << bits) - 1);
        g = (combination){g.low + factor * f.low, g.of_f + factor * f.of_f,
                          g.of_g + factor * f.of_g};
    }
    state->minus_delta = minus_delta;
    state->sign = sign;
    rows[0] = f;
    rows[1] = g;
}

/* Sets the `count` words of `result` to the combination `row` of the numbers in `state`. */
INLINE void apply_combination(word *result, combination row, const jacobi_state *state,
                              size_t count) {
    word sum[MAX_WORDS + 1];
    double_word carry = 0;
    for (size_t i = 0; i < count; i++, carry >>= 64) {
        carry += (double_word)row.of_f * state->f[i] + (double_word)row.of_g * state->g[i];
        sum[i] = (word)carry;
    }
    sum[count] = (word)carry;
    for (size_t i = 0; i < count; i++)
        result[i] = sum[i] >> ROUND_STEPS | sum[i + 1] << (64 - ROUND_STEPS);
}

bool is_proven_square_var(const word *value, const word *modulus, size_t count) {
    jacobi_state state = {.minus_delta = -1};
    words_copy(state.f, modulus, count);
    words_copy(state.g, value, count);
    for (size_t rounds = ROUNDS_PER_WORD * count; rounds--;) {
        combination rows[2];
        word next_f[MAX_WORDS];
        run_steps(&state, rows);
        apply_combination(next_f, rows[0], &state, count);
        apply_combination(state.g, rows[1], &state, count);
        words_copy(state.f, next_f, count);
        if (state.f[0] == 1 && words_are_zero(state.f + 1, count - 1))
            return !(state.sign & 1);
        count -= count > 1 && !(state.f[count - 1] | state.g[count - 1]);
    }
    return false;
}
