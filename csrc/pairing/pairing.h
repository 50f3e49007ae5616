/* Operations on blocks of G1, G2 and GT, written once against group_ops. They run in variable
 * time. */
#ifndef BATCHSIG_PAIRING_H
#define BATCHSIG_PAIRING_H

#include "multiply/segments.h"
#include "pairing/context.h"

/* The number of blocks that are processed together. */
enum { TILE_BLOCKS = 8 };

/* Returns a copy in `arena` of `count` field `blocks`. */
INLINE void *copy_blocks(const field *f, memory_arena *arena, const void *blocks, size_t count) {
    return memcpy(field_alloc(f, arena, count), blocks, count * f->ops->block_size);
}

/* Returns a copy in `arena` of `blocks` point blocks at `points`. */
INLINE void *copy_points(const group *g, memory_arena *arena, const void *points, size_t blocks) {
    return copy_blocks(&g->f, arena, points, blocks * g->ops->coordinates);
}

/* Sets r[b] = op(a[b], constant) for each of `blocks` field blocks. */
INLINE void apply_with_constant(const field *f, field_binary_op *op, void *r, const void *a,
                                const void *constant, size_t blocks) {
    for (size_t b = 0; b < blocks; b++)
        op(f, field_block(f, r, b), field_block(f, a, b), constant, 1);
}

/* Swaps the lanes lanes[b] between block b of `to` and block b of `from`. */
INLINE void swap_lanes(const field *f, void *to, void *from, const lane_mask *lanes,
                       size_t blocks) {
    for (size_t b = 0; b < blocks; b++)
        f->ops->swap(field_block(f, to, b), field_block(f, from, b), lanes[b]);
}

/* Returns 1 if the last of `count` elements would be alone in a block of `g`, and otherwise 0. That
 * element runs faster on one lane. */
INLINE size_t count_serial_tail(const group *g, size_t count) { return count % g->lanes == 1; }

/* The next three functions are in lanes.c. `to` and `from` are the same group, but either may be
 * its one-lane version. If they differ, the elements must fit in one SIMD block. */

/* Copies `count` elements of `source`, from index `first`, to the start of `target`. */
void copy_lanes(const group *to, void *target, const group *from, const void *source, size_t first,
                size_t count);

/* Returns `count` `points` of `from` as point blocks of `to`, which may be `points` itself. */
void *convert_points(const group *to, memory_arena *arena, const group *from, void *points,
                     size_t count);

/* Returns `count` `refs` of `from` as new point blocks of `to`. */
void *load_points(const group *to, memory_arena *arena, const group *from, const point_ref *refs,
                  size_t count);

/* The functions of sqrt.c take at most TILE_BLOCKS blocks. */

/* Sets equal[i] to the lanes in which block i of `a` equals block i of `b`. */
void find_equal_lanes(const field *f, memory_arena *arena, lane_mask *equal, const void *a,
                      const void *b, size_t blocks);

/* Negates the lanes lanes[b] of block b of `values`. */
void negate_lanes(const field *f, memory_arena *arena, void *values, const lane_mask *lanes,
                  size_t blocks);

/* Sets `roots` to a square root of each element of `a`. If an element is not a square, its lane is
 * marked in `non_squares`, and gets a root of Z a, where Z is the SWU constant of `p`. */
void compute_square_roots(const pairing_group *p, memory_arena *arena, void *roots,
                          lane_mask *non_squares, const void *a, size_t blocks);

/* The next three functions are in subgroup.c. */

/* Multiplies `points` by -x, where x is the seed (the parameter) of the BLS12 curve. */
void multiply_by_minus_seed(const group *g, memory_arena *arena, void *points, size_t blocks);

/* Sets members[b] to the lanes of block b of `points` that lie in the prime-order subgroup. In G1
 * and G2, the points must be on the curve. */
void test_membership(const pairing_group *p, memory_arena *arena, lane_mask *members,
                     const void *points, size_t blocks);

/* Multiplies `points`, which are on the curve, by h_eff of RFC 9380. */
void clear_cofactor(const pairing_group *p, memory_arena *arena, void *points, size_t blocks);

/* Returns true if `count` points `refs` of the curve of G1 or G2 all lie in the subgroup. If one
 * does not, it returns true with probability below 2^-128 over `random`, which has
 * BATCHSIG_SUBGROUP_WEIGHTS uniform values for each point. It is in subgroup_batch.c. */
bool are_all_members(const pairing_group *p, memory_arena *arena, const point_ref *refs,
                     const uint16_t *random, size_t count);

/* The functions of encoding.c use compressed points, as in the CFRG draft on pairing-friendly
 * curves. */

/* Returns the size of an encoded element of `p`, in bytes. */
INLINE size_t encoded_size(const pairing_group *p) {
    return FP_SIZE * p->g.f.ops->degree * (p->g.ops->weierstrass ? 1 : p->g.ops->coordinates);
}

/* Decodes `count` elements from `bytes` into at most TILE_BLOCKS blocks of `points`, and writes a
 * batchsig_element_error for each to `error_codes`. An encoding that is not a point of the curve
 * gives the identity. The caller must test the subgroup. */
void decode_elements(const pairing_group *p, memory_arena *arena, void *points,
                     uint8_t *error_codes, const uint8_t *bytes, size_t count);

/* Encodes the first `count` lanes of `points` to `bytes`. The points must have just been loaded
 * from affines, so that Z is 1. */
void encode_elements(const pairing_group *p, uint8_t *bytes, const void *points, size_t count);

/* The functions of hashing.c implement RFC 9380, except the final clearing of the cofactor. */

/* Writes `size` bytes of expand_message_xmd with SHA-256 to `uniform`, for each of `count`
 * `messages`. `tag` has at most 255 bytes. */
void expand_messages(const hasher *hashes, memory_arena *arena, uint8_t *uniform, size_t size,
                     const span *messages, span tag, size_t count);

enum { UNIFORM_SIZE = 64 }; /* The number of uniform bytes for each element of Fp. */

/* Sets each of `count` `points` to the sum of the images of `terms` consecutive field elements in
 * `uniform`. All the elements together must fit in TILE_BLOCKS blocks. */
void map_to_curve(const pairing_group *p, memory_arena *arena, void *points, const uint8_t *uniform,
                  size_t terms, size_t count);

/* The next two functions together raise `value`, a block of Miller values, to the power 3 (p^12 -
 * 1) / r. The first maps it into the cyclotomic subgroup. */
void raise_to_easy_part(const group *g, memory_arena *arena, void *value);
void raise_to_hard_part(const group *g, memory_arena *arena, void *value);

/* Sums like msm_segments, but spreads the last one or two sums over the lanes if they would leave
 * much of a block idle. It is in sums.c. */
void msm_segments_with_tail(const group *g, memory_arena *arena, point_ref *sums, term_list terms,
                            segment_list segments);

/* Sets products[i] to the product of the pairings e(g1_refs[k], g2_refs[k]) over segment i. */
void pair_segments(const batchsig_pairing *context, memory_arena *arena, point_ref *products,
                   const point_ref *g1_refs, const point_ref *g2_refs, segment_list segments);

#endif
