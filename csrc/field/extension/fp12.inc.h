/* Implements Fp12 as Fp2[w] with w^6 = xi = 1 + u. The even coefficients form one element of Fp6 =
 * Fp2[v] with v = w^2, and the odd ones form another. Coefficients are tight and within [2]. */

typedef struct {
    fe coefficient[6];
} fp12;

/* Sets `r` to `a` times the sum of up to three `terms` b[i] t^shifts[i], where t^length = xi and
 * shifts[0] is 0. The coefficients of `r` and `a` have a stride of `stride`. `r` must not alias
 * `a`, and `b` is within [7]. */
INLINE void mul_by_terms(const field *f, fe *r, const fe *a, size_t stride, size_t length,
                         const fe *const *b, const size_t *shifts, size_t terms) {
    fp2_operand right[6], plain[3], wrapped[3];
    fe twisted[3];
    for (size_t k = 0; k < length; k++)
        prepare_right(f, right + k, a + k * stride, terms);
    for (size_t i = 0; i < terms; i++) {
        prepare_left(f, plain + i, b[i], terms);
        if (i) {
            fe_mul_by_xi(f, twisted + i, b[i], 8);
            fe_carry(f, twisted + i);
            prepare_left(f, wrapped + i, twisted + i, terms);
        }
    }
    for (size_t k = 0; k < length; k++) {
        const fp2_operand *x[3], *y[3];
        UNROLL for (size_t i = 0; i < terms; i++) {
            x[i] = k < shifts[i] ? wrapped + i : plain + i;
            y[i] = right + (k + length - shifts[i]) % length;
        }
        fe_dot(f, r + k * stride, x, y, terms);
    }
}

/* Sets r = a b in Fp6. Each element occupies every second coefficient. */
NOINLINE void fp6_mul(const field *f, fe *r, const fe *a, const fe *b) {
    mul_by_terms(f, r, a, 2, 3, (const fe *[]){b, b + 2, b + 4}, (const size_t[]){0, 1, 2}, 3);
}

/* Sets r = a (line[0] + line[1] w^2 + line[2] w^3). */
NOINLINE void fp12_mul_by_line(const field *f, fp12 *restrict r, const fp12 *a, const fe line[3]) {
    mul_by_terms(f, r->coefficient, a->coefficient, 1, 6, (const fe *[]){line, line + 1, line + 2},
                 (const size_t[]){0, 2, 3}, 3);
}

/* Sets r = a (line[0] + line[1] w^2 + w^3). */
NOINLINE void fp12_mul_by_monic_line(const field *f, fp12 *restrict r, const fp12 *a,
                                     const fe line[2]) {
    mul_by_terms(f, r->coefficient, a->coefficient, 1, 6, (const fe *[]){line, line + 1},
                 (const size_t[]){0, 2}, 2);
    for (size_t k = 0; k < 6; k++) {
        fe wrapped;
        if (k < 3)
            fe_mul_by_xi(f, &wrapped, a->coefficient + k + 3, 3);
        fe_add(f, r->coefficient + k, r->coefficient + k,
               k < 3 ? &wrapped : a->coefficient + k - 3);
        fe_reduce(f, r->coefficient + k);
    }
}

/* Sets `r` to coefficient `k` of even + v odd, for elements of Fp6 within [bound]. */
INLINE void add_shifted_coefficient(const field *f, fe *r, const fe *even, const fe *odd, size_t k,
                                    unsigned bound) {
    fe shifted;
    if (!k)
        fe_mul_by_xi(f, &shifted, odd + 4, bound + 1);
    fe_add(f, r, even + k, k ? odd + k - 2 : &shifted);
}

NOINLINE void fp12_mul(const field *f, fp12 *r, const fp12 *a, const fp12 *b) {
    fp12 sums, halves; /* Each of these holds two elements of Fp6. */
    for (size_t k = 0; k < 6; k++) {
        const fe *pair = (k % 2 ? b : a)->coefficient + k - k % 2;
        fe_add(f, sums.coefficient + k, pair, pair + 1);
        fe_carry(f, sums.coefficient + k);
    }
    fp6_mul(f, halves.coefficient, a->coefficient, b->coefficient);
    fp6_mul(f, halves.coefficient + 1, a->coefficient + 1, b->coefficient + 1);
    fp6_mul(f, r->coefficient + 1, sums.coefficient, sums.coefficient + 1);
    for (size_t k = 0; k < 6; k += 2) {
        fe_add(f, sums.coefficient, halves.coefficient + k, halves.coefficient + k + 1);
        fe_sub(f, r->coefficient + k + 1, r->coefficient + k + 1, sums.coefficient, 3);
        add_shifted_coefficient(f, r->coefficient + k, halves.coefficient, halves.coefficient + 1,
                                k, 1);
        fe_reduce(f, r->coefficient + k);
        fe_reduce(f, r->coefficient + k + 1);
    }
}

/* This uses (A + B w)^2 = (A + B)(A + v B) - (A B + v A B) + 2 A B w. */
NOINLINE void fp12_square(const field *f, fp12 *r, const fp12 *a) {
    fp12 sums, products;
    for (size_t k = 0; k < 6; k += 2) {
        fe_add(f, sums.coefficient + k + 1, a->coefficient + k, a->coefficient + k + 1);
        add_shifted_coefficient(f, sums.coefficient + k, a->coefficient, a->coefficient + 1, k, 2);
        fe_carry(f, sums.coefficient + k);
        fe_carry(f, sums.coefficient + k + 1);
    }
    fp6_mul(f, products.coefficient, sums.coefficient, sums.coefficient + 1);
    fp6_mul(f, products.coefficient + 1, a->coefficient, a->coefficient + 1);
    for (size_t k = 0; k < 6; k += 2) {
        add_shifted_coefficient(f, sums.coefficient, products.coefficient + 1,
                                products.coefficient + 1, k, 1);
        fe_carry(f, sums.coefficient);
        fe_sub(f, r->coefficient + k, products.coefficient + k, sums.coefficient, 5);
        fe_add(f, r->coefficient + k + 1, products.coefficient + k + 1,
               products.coefficient + k + 1);
        fe_reduce(f, r->coefficient + k);
        fe_reduce(f, r->coefficient + k + 1);
    }
}

/* Sets even -= (1 + xi) cross, where 1 + xi = 2 + u, and odd = 2 cross. */
INLINE void finish_fp4_square(const field *f, fe *even, fe *odd, const fe *cross) {
    fe_add(f, odd, cross, cross);
    fe_sub(f, even, even, odd, 3);
    fp_add(f, &even->real, &even->real, &cross->imaginary);
    fp_sub(f, &even->imaginary, &even->imaginary, &cross->real, 2);
}

/* Squares a + b s in Fp4, where s = w^3. It sets even = a^2 + xi b^2, within [7], and odd = 2 a b,
 * within [3]. */
NOINLINE void fp4_square(const field *f, fe *even, fe *odd, const fe *a, const fe *b) {
    fe sum, other, cross;
    fe_add(f, &sum, a, b);
    fe_mul_by_xi(f, &other, b, 3);
    fe_add(f, &other, &other, a);
    fe_carry(f, &sum);
    fe_carry(f, &other);
    fe_mul(f, &cross, a, b);
    fe_mul(f, even, &sum, &other);
    finish_fp4_square(f, even, odd, &cross);
}

/* Sets a = 3 square + 2 a, or 3 square - 2 a if `subtract` is set. */
NOINLINE void finish_cyclotomic_square(const field *f, fe *a, const fe *square, bool subtract) {
    if (subtract)
        fe_sub(f, a, square, a, 3);
    else
        fe_add(f, a, square, a);
    fe_add(f, a, a, a);
    fe_add(f, a, a, square);
    fe_reduce(f, a);
}

/* Squares `a`, which must be in the cyclotomic subgroup (Granger and Scott, ePrint 2009/565). With
 * a = A + B w + C w^2 over Fp4, and ' for conjugation, the square is (3 A^2 - 2 A') + (3 s C^2 + 2
 * B') w + (3 B^2 - 2 C') w^2. If `skips_a` is set, A is neither read nor written. */
INLINE void square_cyclotomic_parts(const field *f, fp12 *a, bool skips_a) {
    static const size_t source[6] = {0, 5, 1, 3, 2, 4};
    fp12 squares;
    fe wrapped;
    for (size_t k = skips_a; k < 3; k++)
        fp4_square(f, squares.coefficient + k, squares.coefficient + k + 3, a->coefficient + k,
                   a->coefficient + k + 3);
    fe_mul_by_xi(f, &wrapped, squares.coefficient + 5, 3);
    for (size_t k = 0; k < 6; k++)
        if (!skips_a || k % 3)
            finish_cyclotomic_square(f, a->coefficient + k,
                                     k == 1 ? &wrapped : squares.coefficient + source[k],
                                     k % 2 == 0);
}

NOINLINE void cyclotomic_square(const field *f, fp12 *a) { square_cyclotomic_parts(f, a, false); }

NOINLINE void compressed_square(const field *f, fp12 *a) { square_cyclotomic_parts(f, a, true); }

NOINLINE void fp12_one(const field *f, fp12 *r) {
    fe_one(f, r->coefficient);
    for (size_t k = 1; k < 6; k++)
        fe_zero(r->coefficient + k);
}

/* Raises the `lanes` of `a` to the power p^6, which is inversion in the cyclotomic subgroup. */
NOINLINE void fp12_conjugate(const field *f, fp12 *a, lane_mask lanes) {
    for (size_t k = 1; k < 6; k += 2) {
        fe negated;
        fe_negate(f, &negated, a->coefficient + k, 3);
        fe_reduce(f, &negated);
        fe_select(a->coefficient + k, lanes, &negated, a->coefficient + k);
    }
}
