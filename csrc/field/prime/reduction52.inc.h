/* Defines montgomery_reduce, which divides the columns of a product by R, and gives a loose result.
 * Each round adds the multiple of p that clears the lowest column. */

#ifdef FE_MERSENNE
/* A whole column is its own clearing multiple. The last column is masked, because it would raise
 * the bound too much. */
INLINE void montgomery_reduce(const field *f, fe *r, vec columns[COLUMNS]) {
    (void)f;
    EACH_LIMB(i) {
        vec multiple = i < TOP ? columns[i] : vec_and(columns[i], vec_set(LIMB_MASK));
        columns[i + TOP] = vec_add(columns[i + TOP], vec_add(multiple, multiple));
    }
    limbs_propagate(columns + TOP, 2);
    EACH_LIMB(i) {
        r->limb[i] = columns[FE_LIMBS + i];
    }
}
#else
/* Returns true if a round multiplies by limb `j` of p, or of p + 1 if that is sparse. A run of
 * all-ones limbs is replaced by +1 above the run and -1 at its start. */
INLINE bool has_modulus_limb(size_t j) {
    return FE_SPARSE_LIMBS != 0 ? FE_SPARSE_LIMBS >> j & 1 : j < FE_FULL_FROM || j == TOP;
}

INLINE vec get_modulus_limb(const field *f, size_t j) {
    return vec_set(FE_SPARSE_LIMBS != 0 ? f->limbs_plus_one[j] : f->limbs[j] + (j >= FE_FULL_FROM));
}

INLINE vec compute_clearing_multiple(const field *f, vec column) {
    return FE_SPARSE_LIMBS != 0 ? column
                                : vec_add_low(vec_set(0), column, vec_set(f->negated_inverse));
}

/* The CPU issues the oldest instruction first, so the next multiple is computed before the round's
 * high halves, which then hide its latency. */
INLINE void montgomery_reduce(const field *f, fe *r, vec columns[COLUMNS]) {
    vec next = compute_clearing_multiple(f, columns[0]);
    EACH_LIMB(i) {
        vec *low = columns + i, multiple = next;
        if (has_modulus_limb(0)) { /* The low half of this product only rounds the column up. */
            low[0] = vec_add(low[0], vec_set(LIMB_MASK));
            low[1] = vec_add_high(low[1], multiple, get_modulus_limb(f, 0));
        }
        vec carry = vec_add_low(vec_shr_signed(low[0], 52), multiple, get_modulus_limb(f, 1));
        UNROLL for (size_t j = 2; j < FE_LIMBS; j++) {
            if (has_modulus_limb(j))
                low[j] = vec_add_low(low[j], multiple, get_modulus_limb(f, j));
            else if (j == FE_FULL_FROM)
                low[j] = vec_sub(low[j], multiple);
        }
        low[1] = vec_add(low[1], carry);
        next = compute_clearing_multiple(f, low[1]);
        UNROLL for (size_t j = 1; j < FE_LIMBS; j++) {
            if (has_modulus_limb(j))
                low[j + 1] = vec_add_high(low[j + 1], multiple, get_modulus_limb(f, j));
        }
    }
    EACH_LIMB(i) {
        r->limb[i] = columns[FE_LIMBS + i];
    }
}
#endif
