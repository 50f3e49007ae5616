/* Unreduced products of 52-bit limbs on IFMA. Column k has the weight 2^(52 k). */

enum { COLUMNS = 2 * FE_LIMBS };

INLINE void columns_clear(vec columns[COLUMNS]) {
    UNROLL for (size_t i = 0; i < 2 * FE_LIMBS; i++) { columns[i] = vec_set(0); }
}

/* Sets columns += a b, for operands of `count` limbs. A column gains fewer than 2 * count terms of
 * 52 bits. */
INLINE void add_schoolbook(vec *columns, const vec *a, const vec *b, size_t count) {
    UNROLL for (size_t i = 0; i < count; i++) {
        UNROLL for (size_t j = 0; j < count; j++) {
            columns_add_product(columns + i + j, a[i], b[j]);
        }
    }
}

/* Large products use one level of Karatsuba, whose additions run on otherwise idle ports. */
enum { HALF = FE_LIMBS / 2, USES_KARATSUBA = FE_LIMBS >= 8 && FE_LIMBS % 2 == 0 };

/* Sets `sum` to the tight sum of the lower and upper limbs of `a`. Returns the lanes that have a
 * carry. */
INLINE lane_mask add_halves(vec sum[HALF], const fe *a) {
    vec mask = vec_set(LIMB_MASK), carry = vec_set(0);
    UNROLL for (size_t i = 0; i < HALF; i++) {
        vec limb = vec_add(vec_and(a->limb[i], mask), vec_and(a->limb[HALF + i], mask));
        limb = vec_add(limb, carry);
        carry = vec_shr(limb, 52);
        sum[i] = vec_and(limb, mask);
    }
    return vec_test(carry, carry);
}

INLINE void add_in_lanes(vec *column, lane_mask lanes, vec term) {
    *column = vec_select(lanes, vec_add(*column, term), *column);
}

INLINE void add_product_of_sums(vec *columns, const fe *a, const fe *b) {
    vec x[HALF], y[HALF];
    lane_mask x_carries = add_halves(x, a), y_carries = add_halves(y, b);
    add_schoolbook(columns, x, y, HALF);
    UNROLL for (size_t i = 0; i < HALF; i++) {
        add_in_lanes(columns + HALF + i, x_carries, y[i]);
        add_in_lanes(columns + HALF + i, y_carries, x[i]);
    }
    add_in_lanes(columns + 2 * HALF, x_carries & y_carries, vec_set(1));
}

/* Sets `columns` to the sum of `count` products a[k] b[k]. With Karatsuba, a column may be
 * negative. */
INLINE void columns_of_dot(vec columns[COLUMNS], const fe *const *a, const fe *const *b,
                           size_t count) {
    columns_clear(columns);
    for (size_t k = 0; k < count; k++) {
        DEBUG_ASSERT(a[k]->bounds.state != LOOSE && b[k]->bounds.state != LOOSE);
        add_schoolbook(columns, a[k]->limb, b[k]->limb, USES_KARATSUBA ? HALF : FE_LIMBS);
        if (USES_KARATSUBA)
            add_schoolbook(columns + 2 * HALF, a[k]->limb + HALF, b[k]->limb + HALF, HALF);
    }
    if (!USES_KARATSUBA)
        return;
    /* Both outer products are subtracted from the middle columns, whose two halves share one
     * difference. */
    UNROLL for (size_t i = HALF; i < 2 * HALF; i++) {
        vec shared = vec_sub(columns[i], columns[HALF + i]);
        columns[i] = vec_sub(shared, columns[i - HALF]);
        columns[HALF + i] = vec_sub(vec_set(0), vec_add(shared, columns[2 * HALF + i]));
    }
    for (size_t k = 0; k < count; k++)
        add_product_of_sums(columns + HALF, a[k], b[k]);
}

INLINE void columns_of_square(vec columns[COLUMNS], const fe *a) {
    DEBUG_ASSERT(a->bounds.state != LOOSE);
    columns_clear(columns);
    EACH_LIMB(i) {
        EACH_LIMB(j) {
            if (j > i)
                columns_add_product(columns + i + j, a->limb[i], a->limb[j]);
        }
    }
    UNROLL for (size_t i = 1; i + 1 < 2 * FE_LIMBS; i++) {
        columns[i] = vec_add(columns[i], columns[i]);
    }
    EACH_LIMB(i) {
        columns_add_product(columns + 2 * i, a->limb[i], a->limb[i]);
    }
}
