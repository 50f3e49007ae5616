/* Raises a block whose four lanes hold the same element to the seed. The four coefficients of the
 * compressed element are packed into the lanes, so a squaring is one product in Fp2. */

enum { EVEN_LANES = 0x5, OUTER_LANES = 0x9 };

/* Lane i holds this coefficient. In the terms of cyclotomic_square, lanes 0 and 1 hold B, and lanes
 * 3 and 2 hold C. */
static const size_t packed_coefficients[LANES] = {1, 4, 5, 2};

/* Sets lane i of `r` to lane i XOR `distance` of `a`. */
INLINE void fe_exchange(fe *r, const fe *a, unsigned distance) {
    *r = *a;
    EACH_PART(part) {
        EACH_LIMB(i) {
            PART(r, part)->limb[i] = vec_exchange(PART(r, part)->limb[i], distance);
        }
    }
}

/* Copies `lane` of `a` to every lane of `r`. */
NOINLINE void fe_broadcast_lane(fe *r, const fe *a, size_t lane) {
    fe partner, pair;
    fe_exchange(&partner, a, 1);
    fe_select(&pair, (lane_mask)1 << lane, a, &partner);
    fe_exchange(&partner, &pair, 2);
    fe_select(r, lane < 2 ? 0x3 : 0xC, &pair, &partner);
}

static bool has_equal_lanes(const fp12 *a) {
    for (size_t k = 0; k < 6; k++) {
        fe first;
        fe_broadcast_lane(&first, a->coefficient + k, 0);
        if (fe_limbs_equal(&first, a->coefficient + k) != ALL_LANES)
            return false;
    }
    return true;
}

/* This follows compressed_square. Of each fp4_square, an even lane computes the cross product, and
 * the next lane computes the other one. */
NOINLINE void square_packed(const field *f, fe *a) {
    fe partner, low, high, x, y, even, odd;
    fe_exchange(&partner, a, 1);
    fe_select(&low, OUTER_LANES, a, &partner);
    fe_select(&high, OUTER_LANES, &partner, a);
    fe_add(f, &x, a, &partner);
    fe_mul_by_xi(f, &y, &high, 3);
    fe_add(f, &y, &y, &low);
    fe_select(&x, EVEN_LANES, &low, &x);
    fe_select(&y, EVEN_LANES, &high, &y);
    fe_carry(f, &x);
    fe_carry(f, &y);
    fe_mul(f, &even, &x, &y);
    fe_exchange(&partner, &even, 1);
    finish_fp4_square(f, &even, &x, &partner);
    fe_exchange(&odd, &x, 1);
    fe_mul_by_xi(f, &x, &odd, 3);
    fe_select(&odd, 1 << 2, &x, &odd);
    fe_select(&x, EVEN_LANES, &odd, &even);
    fe_exchange(&y, &x, 2);
    fe_negate(f, &x, a, 3);
    fe_select(a, EVEN_LANES, a, &x);
    finish_cyclotomic_square(f, a, &y, false);
}

/* Raises `value` to the seed, or returns false as decompress_many does. The powers at the six set
 * bits fill the lanes of two blocks, and the lanes are then multiplied together. */
static bool raise_one_element(const field *f, memory_arena *arena, fp12 *value) {
    fp12 powers[2];
    fe packed = value->coefficient[packed_coefficients[0]], other;
    for (size_t lane = 1; lane < LANES; lane++)
        fe_select(&packed, (lane_mask)1 << lane, value->coefficient + packed_coefficients[lane],
                  &packed);
    fp12_one(f, powers);
    fp12_one(f, powers + 1);
    for (word bits = BLS12_MINUS_SEED >> 1, count = 0; bits; count += bits & 1, bits >>= 1) {
        square_packed(f, &packed);
        for (size_t lane = 0; lane < LANES && bits & 1; lane++) {
            fe *target = powers[count / LANES].coefficient + packed_coefficients[lane];
            fe_broadcast_lane(&other, &packed, lane);
            fe_select(target, (lane_mask)1 << count % LANES, &other, target);
        }
    }
    if (!decompress_many(f, arena, powers, 2))
        return false;
    fp12_mul(f, powers, powers, powers + 1);
    UNROLL for (unsigned distance = 1; distance < LANES; distance *= 2) {
        for (size_t k = 0; k < 6; k++)
            fe_exchange(powers[1].coefficient + k, powers->coefficient + k, distance);
        fp12_mul(f, powers, powers, powers + 1);
    }
    /* The lanes are equal mod p, but has_equal_lanes compares their limbs. */
    for (size_t k = 0; k < 6; k++)
        fe_broadcast_lane(value->coefficient + k, powers->coefficient + k, 0);
    return true;
}
