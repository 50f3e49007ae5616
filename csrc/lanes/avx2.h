/* The vector operations on AVX2, FMA and PCLMULQDQ, with four 64-bit lanes or eight 32-bit lanes.
 * emulated.h defines the meaning of each operation. */
#include <immintrin.h>

#include "base/base.h"

#define LANES 4
#define LANES32 8
#define ALL_LANES 0xFu
/* The integer multiplier takes only 32-bit operands, so prime fields use floating-point limbs. */
#define FLOAT_LIMBS 1

typedef __m256i vec;
typedef __m256i vec32;

INLINE vec vec_set(word value) { return _mm256_set1_epi64x((long long)value); }
INLINE vec vec_load(const void *lanes) { return _mm256_loadu_si256(lanes); }
INLINE void vec_store(void *lanes, vec a) { _mm256_storeu_si256(lanes, a); }
INLINE vec vec_add(vec a, vec b) { return _mm256_add_epi64(a, b); }
INLINE vec vec_sub(vec a, vec b) { return _mm256_sub_epi64(a, b); }
INLINE vec vec_and(vec a, vec b) { return _mm256_and_si256(a, b); }
INLINE vec vec_or(vec a, vec b) { return _mm256_or_si256(a, b); }
INLINE vec vec_xor(vec a, vec b) { return _mm256_xor_si256(a, b); }
INLINE vec vec_shl(vec a, unsigned bits) { return _mm256_slli_epi64(a, (int)bits); }
INLINE vec vec_shr(vec a, unsigned bits) { return _mm256_srli_epi64(a, (int)bits); }

/* Returns sum + small * factor, for `small` and `factor` below 2^32. */
INLINE vec vec_add_scaled(vec sum, vec small, word factor) {
    return vec_add(sum, _mm256_mul_epu32(small, vec_set(factor)));
}

INLINE lane_mask vec_equal(vec a, vec b) {
    return (lane_mask)_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a, b)));
}

INLINE lane_mask vec_test(vec a, vec b) { return ALL_LANES ^ vec_equal(vec_and(a, b), vec_set(0)); }

INLINE vec vec_barrier(vec a) {
    __asm__("" : "+x"(a));
    return a;
}

INLINE vec vec_select(lane_mask choose_a, vec a, vec b) {
    vec signs = _mm256_sllv_epi64(vec_set(choose_a), _mm256_setr_epi64x(63, 62, 61, 60));
    return _mm256_castpd_si256(_mm256_blendv_pd(_mm256_castsi256_pd(b), _mm256_castsi256_pd(a),
                                                _mm256_castsi256_pd(signs)));
}

INLINE vec vec_exchange(vec a, unsigned distance) {
    return distance == 1 ? _mm256_shuffle_epi32(a, 0x4E) : _mm256_permute4x64_epi64(a, 0x4E);
}

INLINE __m128i load_up_to_two(const void *pointer, size_t offset, size_t count) {
    const void *start = (const char *)pointer + 8 * offset;
    return count >= 2 ? _mm_loadu_si128(start) : _mm_loadl_epi64(start);
}

INLINE void store_up_to_two(void *pointer, size_t offset, size_t count, __m128i words) {
    void *start = (char *)pointer + 8 * offset;
    if (count >= 2)
        _mm_storeu_si128(start, words);
    else
        _mm_storel_epi64(start, words);
}

INLINE void vec_load_transposed(vec *columns, const void *const pointers[LANES], size_t count) {
    UNROLL for (size_t offset = 0; offset < count; offset += 2) {
        vec m[2];
        UNROLL for (size_t i = 0; i < 2; i++) {
            m[i] = _mm256_castsi128_si256(load_up_to_two(pointers[i], offset, count - offset));
            m[i] = _mm256_inserti128_si256(
                m[i], load_up_to_two(pointers[i + 2], offset, count - offset), 1);
        }
        columns[offset] = _mm256_unpacklo_epi64(m[0], m[1]);
        if (offset + 1 < count)
            columns[offset + 1] = _mm256_unpackhi_epi64(m[0], m[1]);
    }
}

INLINE void vec_store_transposed(void *const pointers[LANES], const vec *columns, size_t count) {
    UNROLL for (size_t offset = 0; offset < count; offset += 2) {
        vec next = columns[offset + 1 < count ? offset + 1 : offset];
        vec m[] = {_mm256_unpacklo_epi64(columns[offset], next),
                   _mm256_unpackhi_epi64(columns[offset], next)};
        UNROLL for (size_t i = 0; i < 2; i++) {
            store_up_to_two(pointers[i], offset, count - offset, _mm256_castsi256_si128(m[i]));
            store_up_to_two(pointers[i + 2], offset, count - offset,
                            _mm256_extracti128_si256(m[i], 1));
        }
    }
}

/* The operations below treat each lane as a double. */

INLINE vec float_set(double value) { return (vec)_mm256_set1_pd(value); }
INLINE vec float_add(vec a, vec b) { return (vec)_mm256_add_pd((__m256d)a, (__m256d)b); }
INLINE vec float_sub(vec a, vec b) { return (vec)_mm256_sub_pd((__m256d)a, (__m256d)b); }
INLINE vec float_mul(vec a, vec b) { return (vec)_mm256_mul_pd((__m256d)a, (__m256d)b); }
INLINE vec float_floor(vec a) { return (vec)_mm256_floor_pd((__m256d)a); }

/* Returns a b + c, rounded once. */
INLINE vec float_fma(vec a, vec b, vec c) {
    return (vec)_mm256_fmadd_pd((__m256d)a, (__m256d)b, (__m256d)c);
}

/* Returns all ones in the lanes where a < b, and zeros in the others. */
INLINE vec float_less(vec a, vec b) {
    return (vec)_mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_LT_OQ);
}

/* Unlike vec_equal, this treats 0 and -0 as equal. */
INLINE lane_mask float_equal(vec a, vec b) {
    return (lane_mask)_mm256_movemask_pd(_mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_EQ_OQ));
}

/* The carry-less products below are for binary fields. One instruction multiplies one lane. */

typedef struct {
    vec even, odd;
} carryless;

INLINE carryless carryless_product(vec a, vec b) {
    __m128i a_front = _mm256_castsi256_si128(a), a_back = _mm256_extracti128_si256(a, 1);
    __m128i b_front = _mm256_castsi256_si128(b), b_back = _mm256_extracti128_si256(b, 1);
    return (carryless){_mm256_setr_m128i(_mm_clmulepi64_si128(a_front, b_front, 0x00),
                                         _mm_clmulepi64_si128(a_back, b_back, 0x00)),
                       _mm256_setr_m128i(_mm_clmulepi64_si128(a_front, b_front, 0x11),
                                         _mm_clmulepi64_si128(a_back, b_back, 0x11))};
}

INLINE carryless carryless_add(carryless a, carryless b) {
    return (carryless){vec_xor(a.even, b.even), vec_xor(a.odd, b.odd)};
}

INLINE carryless carryless_square(vec a) { return carryless_product(a, a); }
INLINE vec carryless_low(carryless a) { return _mm256_unpacklo_epi64(a.even, a.odd); }
INLINE vec carryless_high(carryless a) { return _mm256_unpackhi_epi64(a.even, a.odd); }

/* The operations below are for hashing. */

#define vec32_load vec_load
#define vec32_store vec_store
#define vec32_xor3 vec_xor3
#define vec32_choose vec_choose
#define vec32_majority vec_majority

INLINE vec vec_rotate(vec a, unsigned bits) {
    return vec_or(vec_shr(a, bits), vec_shl(a, 64 - bits));
}
INLINE vec vec_xor3(vec a, vec b, vec c) { return vec_xor(vec_xor(a, b), c); }
INLINE vec vec_choose(vec a, vec b, vec c) { return vec_xor(c, vec_and(a, vec_xor(b, c))); }
INLINE vec vec_majority(vec a, vec b, vec c) { return vec_choose(vec_xor(a, b), c, b); }
INLINE vec32 vec32_set(uint32_t value) { return _mm256_set1_epi32((int)value); }
INLINE vec32 vec32_add(vec32 a, vec32 b) { return _mm256_add_epi32(a, b); }
INLINE vec32 vec32_shr(vec32 a, unsigned bits) { return _mm256_srli_epi32(a, (int)bits); }

INLINE vec32 vec32_rotate(vec32 a, unsigned bits) {
    return vec_or(vec32_shr(a, bits), _mm256_slli_epi32(a, 32 - (int)bits));
}

INLINE void vec_load_big_endian(vec columns[16], const void *const pointers[LANES]) {
    vec reversed =
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607));
    vec_load_transposed(columns, pointers, 16);
    UNROLL for (size_t i = 0; i < 16; i++) {
        columns[i] = _mm256_shuffle_epi8(columns[i], reversed);
    }
}

/* Even inputs fill the low halves of the 64-bit lanes, and odd inputs fill the high halves. */
INLINE void vec32_load_big_endian(vec32 columns[16], const void *const pointers[LANES32]) {
    vec reversed =
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203));
    vec even[8], odd[8];
    vec_load_transposed(even, (const void *[]){pointers[0], pointers[2], pointers[4], pointers[6]},
                        8);
    vec_load_transposed(odd, (const void *[]){pointers[1], pointers[3], pointers[5], pointers[7]},
                        8);
    UNROLL for (size_t i = 0; i < 8; i++) {
        vec first = _mm256_blend_epi32(even[i], vec_shl(odd[i], 32), 0xAA);
        vec second = _mm256_blend_epi32(vec_shr(even[i], 32), odd[i], 0xAA);
        columns[2 * i] = _mm256_shuffle_epi8(first, reversed);
        columns[2 * i + 1] = _mm256_shuffle_epi8(second, reversed);
    }
}
