/* The kernels of the three most used primes on x86-64 with BMI2 and ADX, for limbs64.inc.h. They
 * have four words, so their operands fit in registers, and inline assembly saves the calls, loads
 * and stores of the kernels in asm/. gen/kernels.py states their contracts.
 *
 * No flag is live between two statements. Each statement needs at most 13 registers, even if the
 * compiler gives every memory operand its own address register. */

/* clang-format off */
static_assert(FE_WORDS == 4, "these kernels are written for four words");

/* These name the words of an array as operands `name`0 to `name`3. */
#define OPERANDS(name, constraint, array)                                                          \
    [name##0] constraint((array)[0]), [name##1] constraint((array)[1]),                            \
        [name##2] constraint((array)[2]), [name##3] constraint((array)[3])

/* This applies the instruction `first` to v0, and `rest` to v1, v2 and v3, with these sources. */
#define CHAIN(first, rest, s0, s1, s2, s3)                                                         \
    first " " s0 ", %[v0]\n" rest " " s1 ", %[v1]\n" rest " " s2 ", %[v2]\n" rest " " s3           \
          ", %[v3]\n"

INLINE void copy_element(word *r, const word *a) {
    EACH_LIMB(i) {
        r[i] = a[i];
    }
}

/* Sets v += a factor, and returns the fifth word of the sum. */
INLINE word add_partial_product(word *v, const word *a, word factor) {
    word top, low, high;
    __asm__("xor %k[top], %k[top]\n" /* This clears CF (low halves) and OF (high halves). */
            "mulx %[a0], %[low], %[high]\n adcx %[low], %[v0]\n adox %[high], %[v1]\n"
            "mulx %[a1], %[low], %[high]\n adcx %[low], %[v1]\n adox %[high], %[v2]\n"
            "mulx %[a2], %[low], %[high]\n adcx %[low], %[v2]\n adox %[high], %[v3]\n"
            "mulx %[a3], %[low], %[high]\n adcx %[low], %[v3]\n adox %[high], %[top]\n"
            "adc $0, %[top]\n"
            : OPERANDS(v, "+&r", v), [top] "=&r"(top), [low] "=&r"(low), [high] "=&r"(high)
            : OPERANDS(a, "rm", a), "d"(factor)
            : "cc");
    return top;
}

/* Sets the eight words of `v` to a b. */
INLINE void multiply_words(word *v, const word *a, const word *b) {
    word low;
    __asm__("mulx %[a0], %[v0], %[v1]\n"
            "mulx %[a1], %[low], %[v2]\n add %[low], %[v1]\n"
            "mulx %[a2], %[low], %[v3]\n adc %[low], %[v2]\n"
            "mulx %[a3], %[low], %[top]\n adc %[low], %[v3]\n"
            "adc $0, %[top]\n"
            : OPERANDS(v, "=&r", v), [top] "=&r"(v[4]), [low] "=&r"(low)
            : OPERANDS(a, "rm", a), "d"(b[0])
            : "cc");
    UNROLL for (size_t i = 1; i < 4; i++) {
        v[4 + i] = add_partial_product(v + i, a, b[i]);
    }
}

/* Sets the eight words of `v` to a^2, as twice the products above the diagonal plus the
 * diagonal. */
INLINE void square_words(word *v, const word *a) {
    word low, high, factor;
    __asm__("mov %[a0], %%rdx\n"
            "mulx %[a1], %[v0], %[v1]\n"
            "mulx %[a2], %[low], %[v2]\n add %[low], %[v1]\n"
            "mulx %[a3], %[low], %[v3]\n adc %[low], %[v2]\n"
            "mov %[a3], %%rdx\n"
            "mulx %[a1], %[low], %[v4]\n adc %[low], %[v3]\n"
            "mulx %[a2], %[low], %[v5]\n adc %[low], %[v4]\n"
            "adc $0, %[v5]\n"
            : OPERANDS(v, "=&r", v + 1), [v4] "=&r"(v[5]), [v5] "=&r"(v[6]), [low] "=&r"(low),
              "=&d"(factor)
            : OPERANDS(a, "rm", a)
            : "cc");
    __asm__("mulx %[a2], %[low], %[high]\n" CHAIN("add", "adc", "%[low]", "%[high]", "$0", "$0")
            : OPERANDS(v, "+&r", v + 3), [low] "=&r"(low), [high] "=&r"(high)
            : [a2] "rm"(a[2]), "d"(a[1])
            : "cc");
    __asm__("xor %k[w3], %k[w3]\n" /* This clears CF (the doubling) and OF (the diagonal). */
            "mov (%[a]), %%rdx\n mulx %%rdx, %[v0], %%rdx\n"
            "adcx %[v1], %[v1]\n adox %%rdx, %[v1]\n"
            "mov 8(%[a]), %%rdx\n mulx %%rdx, %[low], %%rdx\n"
            "adcx %[v2], %[v2]\n adox %[low], %[v2]\n adcx %[v3], %[v3]\n adox %%rdx, %[v3]\n"
            "mov 16(%[a]), %%rdx\n mulx %%rdx, %[low], %%rdx\n"
            "adcx %[w0], %[w0]\n adox %[low], %[w0]\n adcx %[w1], %[w1]\n adox %%rdx, %[w1]\n"
            "mov 24(%[a]), %%rdx\n mulx %%rdx, %[low], %%rdx\n"
            "adcx %[w2], %[w2]\n adox %[low], %[w2]\n adcx %[w3], %[w3]\n adox %%rdx, %[w3]\n"
            : [v0] "=&r"(v[0]), [v1] "+&r"(v[1]), [v2] "+&r"(v[2]), [v3] "+&r"(v[3]),
              [w0] "+&r"(v[4]), [w1] "+&r"(v[5]), [w2] "+&r"(v[6]), [w3] "=&r"(v[7]),
              [low] "=&r"(low), "=&d"(factor)
            : [a] "r"(a), "m"(*(const fe *)a)
            : "cc");
}

#if !FE_MONTGOMERY

/* Sets r = v mod p, for the eight words of `v`, which are overwritten. */
INLINE void reduce_words(word *r, word *v) {
    word top = add_partial_product(v, v + 4, FOLD), low;
    if (FE_BITS == 255) {
        /* Folding bit 255 too keeps the sum below 2^256. */
        __asm__("btr $63, %[v3]\n adc %[top], %[top]\n imul %[delta], %[top], %[top]\n"
                CHAIN("add", "adc", "%[top]", "$0", "$0", "$0")
                : OPERANDS(v, "+&r", v), [top] "+&r"(top)
                : [delta] "i"(FE_DELTA % 256)
                : "cc");
    } else {
        /* After an overflow, only two words are nonzero. */
        __asm__("mulx %[top], %[low], %[top]\n" CHAIN("add", "adc", "%[low]", "%[top]", "$0", "$0")
                "sbb %[low], %[low]\n and %%rdx, %[low]\n add %[low], %[v0]\n adc $0, %[v1]\n"
                : OPERANDS(v, "+&r", v), [top] "+&r"(top), [low] "=&r"(low)
                : "d"(FOLD)
                : "cc");
    }
    copy_element(r, v);
}

/* Adds or subtracts b, and then FOLD for each overflow. The second correction cannot overflow the
 * lowest word. */
#define FOLDING_SUM(first, rest)                                                                   \
    word v[4], mask;                                                                               \
    copy_element(v, a);                                                                            \
    __asm__(CHAIN(first, rest, "%[b0]", "%[b1]", "%[b2]", "%[b3]")                                 \
            "sbb %[mask], %[mask]\n and %[fold], %[mask]\n"                                        \
            CHAIN(first, rest, "%[mask]", "$0", "$0", "$0")                                        \
            "sbb %[mask], %[mask]\n and %[fold], %[mask]\n" first " %[mask], %[v0]\n"              \
            : OPERANDS(v, "+&r", v), [mask] "=&r"(mask)                                            \
            : OPERANDS(b, "rm", b), [fold] "re"(FOLD)                                              \
            : "cc");                                                                               \
    copy_element(r, v)

INLINE void kernel_add(word *r, const word *a, const word *b, const field *) {
    FOLDING_SUM("add", "adc");
}

INLINE void kernel_sub(word *r, const word *a, const word *b, const field *) {
    FOLDING_SUM("sub", "sbb");
}

#else

/* The words of P-256's prime are 2^64 - 1, P256_WORD_1, 0 and P256_WORD_3. */
static const word P256_WORD_1 = 0xFFFFFFFF, P256_WORD_3 = 0xFFFFFFFF00000001;

/* Sets r = a + b mod p, for a sum below 2 p. */
INLINE void kernel_add(word *r, const word *a, const word *b, const field *) {
    word v[4], sum[4], top = 0;
    copy_element(v, a);
    __asm__(CHAIN("add", "adc", "%[b0]", "%[b1]", "%[b2]", "%[b3]") "adc $0, %[top]\n"
            : OPERANDS(v, "+&r", v), [top] "+&r"(top)
            : OPERANDS(b, "rm", b)
            : "cc");
    copy_element(sum, v);
    __asm__(CHAIN("sub", "sbb", "$-1", "%[p1]", "$0", "%[p3]")
            "sbb $0, %[top]\n" /* CF is set if the sum is below p. */
            CHAIN("cmovc", "cmovc", "%[s0]", "%[s1]", "%[s2]", "%[s3]")
            : OPERANDS(v, "+&r", v), [top] "+&r"(top)
            : OPERANDS(s, "r", sum), [p1] "m"(P256_WORD_1), [p3] "m"(P256_WORD_3)
            : "cc");
    copy_element(r, v);
}

INLINE void kernel_sub(word *r, const word *a, const word *b, const field *) {
    word v[4], p0, p1, p3;
    copy_element(v, a);
    __asm__(CHAIN("sub", "sbb", "%[b0]", "%[b1]", "%[b2]", "%[b3]")
            /* This adds p if there was a borrow. */
            "sbb %[p0], %[p0]\n mov %k[p0], %k[p1]\n mov %[p1], %[p3]\n neg %[p3]\n"
            CHAIN("add", "adc", "%[p0]", "%[p1]", "$0", "%[p3]")
            : OPERANDS(v, "+&r", v), [p0] "=r"(p0), [p1] "=r"(p1), [p3] "=r"(p3)
            : OPERANDS(b, "rm", b)
            : "cc");
    copy_element(r, v);
}

/* Sets r = v / R mod p, for the eight words of `v`. They must be below p R, and are overwritten. */
INLINE void reduce_words(word *r, word *v) {
    word window[8];
    copy_element(window, v);
    /* Adding m p, where m is the lowest word, clears that word. The rest of the sum is m (p + 1) /
     * 2^64 = m 2^32 + m P256_WORD_3 2^128. */
    UNROLL for (size_t i = 0; i < 4; i++) {
        word multiple = window[i], low, shifted;
        __asm__("mulx %[p3], %[low], %[v3]\n"
                "mov %%rdx, %[shifted]\n shl $32, %[shifted]\n shr $32, %%rdx\n"
                CHAIN("add", "adc", "%[shifted]", "%%rdx", "%[low]", "$0")
                : [v0] "+&r"(window[i + 1]), [v1] "+&r"(window[i + 2]), [v2] "+&r"(window[i + 3]),
                  [v3] "=&r"(window[i + 4]), [low] "=&r"(low), [shifted] "=&r"(shifted),
                  "+&d"(multiple)
                : [p3] "m"(P256_WORD_3)
                : "cc");
    }
    kernel_add(r, window + 4, v + 4, nullptr);
}

#endif

INLINE void kernel_mul(word *r, const word *a, const word *b, const field *) {
    word product[8];
    multiply_words(product, a, b);
    reduce_words(r, product);
}

INLINE void kernel_square(word *r, const word *a, const field *) {
    word product[8];
    square_words(product, a);
    reduce_words(r, product);
}

INLINE void kernel_half(word *r, const word *a, const field *f) {
    word v[4], odd = word_mask(a[0] & 1);
    EACH_LIMB(i) {
        v[i] = f->modulus[i] & odd;
    }
    __asm__(CHAIN("add", "adc", "%[a0]", "%[a1]", "%[a2]", "%[a3]")
            "rcr $1, %[v3]\n rcr $1, %[v2]\n rcr $1, %[v1]\n rcr $1, %[v0]\n"
            : OPERANDS(v, "+&r", v)
            : OPERANDS(a, "rm", a)
            : "cc");
    copy_element(r, v);
}
/* clang-format on */
