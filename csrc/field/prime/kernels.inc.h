/* Portable C versions of the kernels in asm/, for limbs64.inc.h. gen/kernels.py states their
 * contracts. */

INLINE void multiply_words(word product[2 * FE_WORDS], const word *a, const word *b) {
    memset(product, 0, FE_WORDS * sizeof(word));
    EACH_LIMB(i) {
        product[FE_WORDS + i] = words_add_multiple(product + i, a, b[i], FE_WORDS);
    }
}

#if !FE_MONTGOMERY

/* Sets r += 2^(64 FE_WORDS) excess mod p. If the first addition overflows, `r` has only two words
 * left, so the second addition needs only those. */
INLINE void fold_excess(word *r, word excess) {
    double_word folded = (double_word)value_barrier(excess) * FOLD;
    word carry = words_add(r, r, (const word[FE_WORDS]){(word)folded, folded >> 64}, FE_WORDS);
    words_add(r, r, (const word[2]){FOLD & word_mask(carry)}, 2);
}

NOINLINE void kernel_add(word *r, const word *a, const word *b, const field *f) {
    (void)f;
    fold_excess(r, words_add(r, a, b, FE_WORDS));
}

NOINLINE void kernel_sub(word *r, const word *a, const word *b, const field *f) {
    (void)f;
    word borrow = words_sub(r, a, b, FE_WORDS);
    borrow = words_sub(r, r, (const word[FE_WORDS]){FOLD & word_mask(borrow)}, FE_WORDS);
    r[0] -= FOLD & word_mask(borrow);
}

NOINLINE void kernel_mul(word *r, const word *a, const word *b, const field *f) {
    (void)f;
    word product[2 * FE_WORDS];
    multiply_words(product, a, b);
    fold_excess(product, words_add_multiple(product, product + FE_WORDS, FOLD, FE_WORDS));
    words_copy(r, product, FE_WORDS);
}

#else

NOINLINE void kernel_add(word *r, const word *a, const word *b, const field *f) {
    words_add_mod(r, a, b, f->modulus, FE_WORDS);
}

NOINLINE void kernel_sub(word *r, const word *a, const word *b, const field *f) {
    words_sub_mod(r, a, b, f->modulus, FE_WORDS);
}

/* Sets r = product / R mod p. `product` must be below p R, and is overwritten. */
INLINE void reduce_words(word *r, word product[2 * FE_WORDS], const field *f) {
    word carries[FE_WORDS];
    EACH_LIMB(i) {
        word multiple = product[i] * f->negated_inverse;
        /* Each carry belongs in the upper half, on which no later multiple depends. */
        carries[i] = words_add_multiple(product + i, f->modulus, multiple, FE_WORDS);
    }
    words_add_mod(r, product + FE_WORDS, carries, f->modulus, FE_WORDS);
}

NOINLINE void kernel_mul(word *r, const word *a, const word *b, const field *f) {
    word product[2 * FE_WORDS];
    multiply_words(product, a, b);
    reduce_words(r, product, f);
}

#endif

NOINLINE void kernel_half(word *r, const word *a, const field *f) {
    word sum[FE_WORDS + 1];
    words_copy(sum, a, FE_WORDS);
    sum[FE_WORDS] = words_add_multiple(sum, f->modulus, value_barrier(a[0] & 1), FE_WORDS);
    words_shift_right(sum, 1, FE_WORDS + 1);
    words_copy(r, sum, FE_WORDS);
}

INLINE void kernel_square(word *r, const word *a, const field *f) { kernel_mul(r, a, a, f); }
