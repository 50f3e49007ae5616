/* The vector operations of prime fields on Advanced SIMD (NEON). A vector is two registers, so that
 * blocks have the layout of those on AVX2. emulated.h and avx2.h define each operation. */
#include <arm_neon.h>

#include "base/base.h"

#define LANES 4
#define ALL_LANES 0xFu
#define FLOAT_LIMBS 1

typedef struct {
    uint64x2_t half[2];
} vec;

#define RETURN_HALVES(value)                                                                       \
    vec result;                                                                                    \
    UNROLL for (size_t i = 0; i < 2; i++) { result.half[i] = (uint64x2_t)(value); }                \
    return result

#define A a.half[i]
#define B b.half[i]
#define AS_FLOAT(a) ((float64x2_t)a.half[i])
#define LANE_BITS ((uint64x2_t){1u << 2 * i, 2u << 2 * i})

INLINE vec vec_set(word value) { RETURN_HALVES(vdupq_n_u64(value)); }
INLINE vec vec_load(const void *lanes) { RETURN_HALVES(vld1q_u8(array_at(lanes, 16, i))); }
INLINE void vec_store(void *lanes, vec a) { memcpy(lanes, &a, sizeof a); }
INLINE vec vec_add(vec a, vec b) { RETURN_HALVES(A + B); }
INLINE vec vec_sub(vec a, vec b) { RETURN_HALVES(A - B); }
INLINE vec vec_and(vec a, vec b) { RETURN_HALVES((A & B)); }
INLINE vec vec_or(vec a, vec b) { RETURN_HALVES(A | B); }
INLINE vec vec_xor(vec a, vec b) { RETURN_HALVES(A ^ B); }
INLINE vec vec_shl(vec a, unsigned bits) { RETURN_HALVES(A << bits); }
INLINE vec vec_shr(vec a, unsigned bits) { RETURN_HALVES(A >> bits); }

INLINE vec vec_add_scaled(vec a, vec b, word factor) {
    RETURN_HALVES(vmlal_n_u32(A, vmovn_u64(B), (uint32_t)factor));
}

/* Returns the lanes of `a` that are all ones. The others must be zero. */
INLINE lane_mask get_set_lanes(vec a) {
    uint64x2_t bits = vdupq_n_u64(0);
    UNROLL for (size_t i = 0; i < 2; i++) { bits |= A & LANE_BITS; }
    return (lane_mask)vaddvq_u64(bits);
}

INLINE vec compare_words(vec a, vec b) { RETURN_HALVES(vceqq_u64(A, B)); }
INLINE lane_mask vec_equal(vec a, vec b) { return get_set_lanes(compare_words(a, b)); }
INLINE lane_mask vec_test(vec a, vec b) { return ALL_LANES ^ vec_equal(vec_and(a, b), vec_set(0)); }

INLINE vec vec_barrier(vec a) {
    __asm__("" : "+w"(a.half[0]), "+w"(a.half[1]));
    return a;
}

INLINE vec vec_select(lane_mask choose_a, vec a, vec b) {
    RETURN_HALVES(vbslq_u64(vtstq_u64(vdupq_n_u64(choose_a), LANE_BITS), A, B));
}

INLINE vec vec_exchange(vec a, unsigned distance) {
    RETURN_HALVES(distance == 1 ? vextq_u64(A, A, 1) : a.half[1 - i]);
}

INLINE void vec_load_transposed(vec *columns, const void *const pointers[LANES], size_t count) {
    UNROLL for (size_t offset = 0; offset < count; offset += 2) {
        uint64x2_t m[LANES] = {};
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            memcpy(m + lane, array_at(pointers[lane], 8, offset), offset + 1 < count ? 16 : 8);
        }
        columns[offset] = (vec){{vzip1q_u64(m[0], m[1]), vzip1q_u64(m[2], m[3])}};
        if (offset + 1 < count)
            columns[offset + 1] = (vec){{vzip2q_u64(m[0], m[1]), vzip2q_u64(m[2], m[3])}};
    }
}

INLINE void vec_store_transposed(void *const pointers[LANES], const vec *columns, size_t count) {
    UNROLL for (size_t offset = 0; offset < count; offset += 2) {
        vec a = columns[offset], b = columns[offset + 1 < count ? offset + 1 : offset];
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            size_t i = lane / 2;
            uint64x2_t words = lane % 2 ? vzip2q_u64(A, B) : vzip1q_u64(A, B);
            memcpy(array_at(pointers[lane], 8, offset), &words, offset + 1 < count ? 16 : 8);
        }
    }
}

/* The operations below treat each lane as a double. */

INLINE vec float_set(double value) { RETURN_HALVES(vdupq_n_f64(value)); }
INLINE vec float_add(vec a, vec b) { RETURN_HALVES(AS_FLOAT(a) + AS_FLOAT(b)); }
INLINE vec float_sub(vec a, vec b) { RETURN_HALVES(AS_FLOAT(a) - AS_FLOAT(b)); }
INLINE vec float_mul(vec a, vec b) { RETURN_HALVES(AS_FLOAT(a) * AS_FLOAT(b)); }
INLINE vec float_floor(vec a) { RETURN_HALVES(vrndmq_f64(AS_FLOAT(a))); }
INLINE vec float_less(vec a, vec b) { RETURN_HALVES(vcltq_f64(AS_FLOAT(a), AS_FLOAT(b))); }

INLINE vec float_fma(vec a, vec b, vec c) {
    RETURN_HALVES(vfmaq_f64(AS_FLOAT(c), AS_FLOAT(a), AS_FLOAT(b)));
}

INLINE vec compare_floats(vec a, vec b) { RETURN_HALVES(vceqq_f64(AS_FLOAT(a), AS_FLOAT(b))); }
INLINE lane_mask float_equal(vec a, vec b) { return get_set_lanes(compare_floats(a, b)); }

#undef A
#undef B
