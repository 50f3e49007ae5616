/* A packed element of Fp12 has coefficient k in lane k. It is used when there is only one element,
 * and the lanes would otherwise be idle. This file defines PACKED_OPS, which has the operations
 * that a Miller loop and a final exponentiation need. */

enum { EVEN_LANES = 0x55, LOW_LANES = 0x07 };

/* Sets lane k of `r` to lane from[k] of `a`, or of `b` if `other_lanes` contains from[k]. */
INLINE void fp_permute(fp *r, const fp *a, const fp *b, lane_mask other_lanes, vec from) {
    fp chosen;
    fp_select(&chosen, other_lanes, b, a);
    EACH_LIMB(i) {
        chosen.limb[i] = vec_permute(chosen.limb[i], from);
    }
    *r = chosen;
}

NOINLINE void fe_permute(fe *r, const fe *a, const word from[LANES]) {
    EACH_PART(i) {
        fp_permute(PART(r, i), PART(a, i), PART(a, i), 0, vec_load(from));
    }
}

INLINE void permute_operand(fp2_operand *r, const fp2_operand *a, const fp2_operand *b,
                            lane_mask other_lanes, vec from) {
    UNROLL for (size_t k = 0; k < 3; k++) {
        fp_permute(r->storage + k, a->factor[k], b->factor[k], other_lanes, from);
        r->factor[k] = r->storage + k;
    }
}

/* Sets `r` to `a` times the sum of b[i] w^shifts[i], where b[i] is lane lanes[i] of a left
 * operand. */
INLINE void packed_mul_sparse(const field *f, fe *r, const fe *a, const fp2_operand *const b[3],
                              const size_t lanes[3], const size_t shifts[3]) {
    static const word rotations[] = {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 0, 1};
    fp2_operand plain, wrapped, x[3], y[3];
    fe twisted;
    fe_mul_by_xi(f, &twisted, a, 3);
    prepare_right(f, &wrapped, &twisted, 3);
    EACH_PART(i) {
        fp_factor(f, PART(&twisted, i));
    }
    plain.factor[0] = &twisted.real, plain.factor[1] = &a->real, plain.factor[2] = &a->imaginary;
    UNROLL for (size_t i = 0; i < 3; i++) {
        permute_operand(x + i, b[i], b[i], 0, vec_set(lanes[i]));
        if (shifts[i])
            permute_operand(y + i, &plain, &wrapped, ALL_LANES << (6 - shifts[i]),
                            vec_load(rotations + 6 - shifts[i]));
    }
    fe_dot(f, r, (const fp2_operand *[]){x, x + 1, x + 2},
           (const fp2_operand *[]){shifts[0] ? y : &plain, y + 1, y + 2}, 3);
}

static void packed_conjugate(const field *f, fe *r, const fe *a) {
    fe negated;
    fe_negate(f, &negated, a, 3);
    fe_reduce(f, &negated);
    fe_select(r, EVEN_LANES, a, &negated);
}

NOINLINE void packed_mul(const field *f, fe *r, const fe *a, const fe *b) {
    static const size_t halves[2][3] = {{0, 1, 2}, {3, 4, 5}};
    fe sums[2];
    fp2_operand factor;
    prepare_left(f, &factor, b, 3);
    UNROLL for (size_t h = 0; h < 2; h++) {
        packed_mul_sparse(f, sums + h, a, (const fp2_operand *[]){&factor, &factor, &factor},
                          halves[h], halves[h]);
    }
    fe_add(f, r, sums, sums + 1);
    fe_reduce(f, r);
}

static void packed_add(const group *g, void *value, const void *other, size_t blocks,
                       bool subtract) {
    fe conjugate;
    DEBUG_ASSERT(blocks == 1), (void)blocks;
    if (subtract)
        packed_conjugate(&g->f, &conjugate, other);
    packed_mul(&g->f, value, value, subtract ? &conjugate : other);
}

/* This follows cyclotomic_square, with the two products of each fp4_square in lanes k and k + 3. */
static void packed_double_n(const group *g, void *value, size_t blocks, unsigned times,
                            const void *twists) {
    static const word partners[] = {3, 4, 5, 0, 1, 2, 0, 0};
    static const word crosses[] = {0, 2, 1, 0, 2, 1, 0, 0}, totals[] = {3, 5, 4, 3, 5, 4, 0, 0};
    const field *f = &g->f;
    DEBUG_ASSERT(blocks == 1 && !twists), (void)blocks, (void)twists;
    for (fe *a = value; times--;) {
        fe partner, x, y, cross, even, odd;
        fe_permute(&partner, a, partners);
        fe_add(f, &x, a, &partner);
        fe_mul_by_xi(f, &y, a, 3);
        fe_add(f, &y, &y, &partner);
        fe_select(&x, LOW_LANES, a, &x);
        fe_select(&y, LOW_LANES, &partner, &y);
        fe_carry(f, &x);
        fe_carry(f, &y);
        fe_mul(f, &x, &x, &y);
        fe_permute(&cross, &x, crosses);
        fe_permute(&even, &x, totals);
        finish_fp4_square(f, &even, &odd, &cross);
        fe_mul_by_xi(f, &x, &odd, 3);
        fe_select(&odd, 1 << 1, &x, &odd);
        fe_select(&even, EVEN_LANES, &even, &odd);
        fe_negate(f, &x, a, 3);
        fe_select(a, EVEN_LANES, &x, a);
        finish_cyclotomic_square(f, a, &even, false);
    }
}

static void packed_accumulate(const field *f, void *product, fe line[3], lane_mask idle) {
    fp2_operand terms[3];
    if (!line) {
        packed_mul(f, product, product, product);
        return;
    }
    for (size_t i = 0; i < 3; i++)
        prepare_left(f, terms + i, line + i, 3);
    for (size_t lane = 0; lane < LANES; lane++)
        if (!(idle >> lane & 1))
            packed_mul_sparse(f, product, product,
                              (const fp2_operand *[]){terms, terms + 1, terms + 2},
                              (const size_t[]){lane, lane, lane}, (const size_t[]){0, 2, 3});
}

/* The pairs of all lanes are accumulated into one product. */
static void packed_miller(const group *g, memory_arena *arena, void *result,
                          const point_ref *g1_refs, const point_ref *g2_refs, size_t steps) {
    fe one, product;
    fe_one(&g->f, &one);
    fe_zero(&product);
    fe_select(&product, 1, &one, &product);
    miller_loop(&g->f, arena, packed_accumulate, &product, g1_refs, g2_refs, steps);
    packed_conjugate(&g->f, result, &product);
}

#define PACKED_OPS                                                                                 \
    {                                                                                              \
        .field = FIELD_OPS,                                                                        \
        .coordinates = 1,                                                                          \
        .point_size = sizeof(fe),                                                                  \
        .add = packed_add,                                                                         \
        .double_n = packed_double_n,                                                               \
        .miller = packed_miller,                                                                   \
    }
