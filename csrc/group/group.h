/* The interface through which the code above the units uses a group on one back end.
 *
 * A point block holds one projective point per lane, as the field blocks X, Y, Z and, on an Edwards
 * curve, T. An affine is one stored point, in the unit's internal format and aligned to a cache
 * line. A pairing's target group uses the same additive notation: addition is multiplication, and
 * the coordinates are the coefficients of Fp12. */
#ifndef BATCHSIG_GROUP_H
#define BATCHSIG_GROUP_H

#include "field/prime/sqrt.h"
#include "group/curve.h"

enum { COORDINATE_X = 0, COORDINATE_Y = 1, COORDINATE_Z = 2, MAX_COORDINATES = 6 };

enum {
    MAX_POINT_WORDS = MAX_COORDINATES * MAX_ELEMENT_WORDS,
    MAX_AFFINE_SIZE = 8 * MAX_POINT_WORDS
};

/* A reference is the address of an affine, plus NEGATED for the negated point. */
typedef uintptr_t point_ref;
enum { NEGATED = 1 };

/* A sequence of additions to one block. `refs` has one reference per lane for each of `steps`. */
typedef struct {
    const point_ref *refs;
    size_t steps;
} ref_run;

typedef struct {
    /* The input, below 2^(bits of p): one coordinate for lift, or x and y for from_xy. */
    const word *coordinates;
    void *affine; /* The output. It becomes the identity if there is no such point. */
    bool odd;     /* For lift, the parity of the other coordinate, or of y/x on a binary curve. */
    /* The operation sets this if the point exists. */
    bool is_valid;
} point_request;

/* Describes how scalars are recoded into window digits, and which table entry a digit selects. */
typedef struct {
    size_t words;
    unsigned position, windows;
    const uint8_t *widths;
    size_t entry_size; /* It must be even. Digit d selects entry |d| - 1, negated if d < 0. */
    /* If set, each window has its own table, after that of the previous one. */
    bool table_per_window;
    point_ref zero; /* The reference that the digit 0 selects. */
} window_layout;

typedef struct group group;

/* The operations of one unit. add_secret, double_n, is_identity and select_entries run in constant
 * time. */
typedef struct {
    field_ops field;
    unsigned coordinates;
    size_t point_size, affine_size;
    /* If set, add_runs is cheapest on many blocks, and each point has a unique affine: x and then
     * y, each with the word count of p. Coordinates are Jacobian (x = X/Z^2, y = Y/Z^3), or over a
     * binary field Lopez-Dahab (x = X/Z, y = Y/Z^2). */
    bool weierstrass;
    /* If set, negation is expensive: no reference may be NEGATED, nothing may be subtracted, and
     * digits are unsigned. */
    bool unsigned_digits;

    /* Stores the identity in `affine`. */
    void (*write_identity)(const group *g, void *affine);
    /* Decompresses `count` `requests`, from y on an Edwards curve and from x elsewhere. This and
     * from_xy do not exist over an extension field. On a binary curve, both accept only points of
     * odd order. */
    void (*lift)(const group *g, point_request *requests, size_t count);
    /* Converts `count` `requests` with both coordinates, and checks that they are on the curve. */
    void (*from_xy)(const group *g, point_request *requests, size_t count);
    /* Adds the sum of runs[b] to points[b], or stores it there if `overwrite` is set. Every run has
     * at least one step, and none is longer than the previous one. For a single block, `arena` may
     * be nullptr. */
    void (*add_runs)(const group *g, memory_arena *arena, void *points, bool overwrite,
                     const ref_run *runs, size_t blocks);
    /* Sets points += others, or points -= others if `subtract` is set. */
    void (*add)(const group *g, void *points, const void *others, size_t blocks, bool subtract);
    /* Doubles `points` `times` times. If `twists` is not nullptr, it has one field block c per
     * point block, and the curve is y^2 = x^3 + a c^2 x + b c^3. Additions also work on that curve,
     * provided that none is a doubling. A binary curve ignores `twists`. */
    void (*double_n)(const group *g, void *points, size_t blocks, unsigned times,
                     const void *twists);
    /* Stores lane i of `points` in affines[i], for every lane of `blocks` blocks. */
    void (*normalize)(const group *g, memory_arena *arena, void *const *affines, const void *points,
                      size_t blocks);
    /* Returns the lanes of the block `point` that hold the identity. */
    lane_mask (*is_identity)(const group *g, const void *point);
    /* Returns the lanes of `point` that are finite and have the x-coordinate x[lane]. Only
     * Weierstrass curves have it. */
    lane_mask (*has_x)(const group *g, const void *point, const word *const *x);
    /* Sets in_subgroup[b] to the lanes of block b that certainly lie in the prime-order subgroup,
     * or in Z_p*, that are certainly squares. Only groups with a cofactor have it. */
    void (*in_subgroup)(const group *g, lane_mask *in_subgroup, const void *points, size_t blocks);
    /* Adds affines[lane] to `point` in constant time, negated in the lanes `negate`. Unless
     * `may_double` is set, the two points must have different x-coordinates. */
    void (*add_secret)(const group *g, void *point, const point_ref *affines, lane_mask negate,
                       bool may_double);
    /* Sets refs[window * stride + lane] to the entry of tables[lane] that this window's digit of
     * scalars[lane] selects. */
    void (*select_entries)(point_ref *refs, size_t stride, const point_ref *tables,
                           const word *const *scalars, const window_layout *layout);
    /* Sets each lane of the block `product` to the product of the Miller values of `steps` pairs
     * from `g1_refs` and `g2_refs`. Only a target group has it. */
    void (*miller)(const group *g, memory_arena *arena, void *product, const point_ref *g1_refs,
                   const point_ref *g2_refs, size_t steps);
    /* Multiplies `points` by BLS12_MINUS_SEED, or returns false if double-and-add must do that
     * instead. Only G2 and GT have it. */
    bool (*multiply_by_minus_seed)(const group *g, memory_arena *arena, void *points,
                                   size_t blocks);
    /* Computes one product of the Miller values of all those pairs, with one range of the loop in
     * each lane of `factors`. The product starts as lane 0, and for each later lane it is squared
     * shifts[lane] times and then multiplied by that lane. Only four-lane target groups have it. */
    void (*miller_by_ranges)(const group *g, memory_arena *arena, void *factors, unsigned *shifts,
                             const point_ref *g1_refs, const point_ref *g2_refs, size_t steps);
} group_ops;

struct group {
    field f;
    const group_ops *ops;
    const curve_params *params;
    const group *serial; /* The one-lane version of this group, which may be this group itself. */
    size_t lanes;
    const sqrt_tables *sqrt_tables;           /* It is nullptr unless p = 1 mod 8. */
    const word *half_traces;                  /* It is nullptr unless the field is binary. */
    struct batchsig_op_counters *op_counters; /* It is nullptr unless operations are counted. */
    ALIGNED char identity[MAX_AFFINE_SIZE];
    ALIGNED char constant[CURVE_CONSTANTS][MAX_BLOCK_SIZE];
};

/* Storage that is large enough for a one-lane point of any group. */
typedef struct {
    word words[MAX_POINT_WORDS];
} serial_point;

/* Initializes `g` for the curve `params` on the unit `ops`, with its tables in `arena`. `serial` is
 * the one-lane group, or `g` itself. */
void group_init(group *g, memory_arena *arena, const group_ops *ops, const curve_params *params,
                const group *serial);

/* Copies the first `count` lanes of `points` to `serial_points`, an array of points of
 * g->serial. */
void group_to_serial(const group *g, void *serial_points, const void *points, size_t count);

/* Copies `point`, a point of g->serial, to every lane of `block`. */
void group_from_serial(const group *g, void *block, const void *point);

/* Adds refs[i] to lane i of `points` for i < count, or stores it there if `overwrite` is set. Idle
 * lanes use the identity. */
void group_add_refs(const group *g, memory_arena *arena, void *points, bool overwrite,
                    const point_ref *refs, size_t count);

/* Stores the first `count` lanes of `points` in `affines`, with a stride of `stride` bytes. */
void group_to_affines(const group *g, memory_arena *arena, void *affines, size_t stride,
                      const void *points, size_t count);

/* Sets `blocks` Weierstrass point blocks at `points` from the field blocks `x` and `y`. */
void group_from_xy(const group *g, void *points, const void *x, const void *y, size_t blocks);

/* Sets the field blocks `x` and `y` from `points`. They are undefined for the point at infinity. */
void group_to_xy(const group *g, memory_arena *arena, void *x, void *y, const void *points,
                 size_t blocks);

/* Multiplies `points` by lambda, or divides them by it if `inverse` is set. A Koblitz curve's tau
 * does not support `inverse`. */
void group_endomorphism(const group *g, void *points, size_t blocks, bool inverse);

/* Applies the Frobenius map to `points` over an extension field. That is the power p in GT, and the
 * map that it induces on the twist in G2. */
void group_frobenius(const group *g, void *points, size_t blocks);

/* Sets images[i] = lambda refs[i] for i < count, in new affines. */
void group_endomorphism_images(const group *g, memory_arena *arena, point_ref *images,
                               const point_ref *refs, size_t count);

/* Writes the canonical `x` and `y` of the one-lane `point`, in constant time. The point must not be
 * the identity. */
void group_to_xy_secret(const group *g, word *x, word *y, const void *point);

/* Returns true if `g` is a curve over a binary field. */
INLINE bool is_binary(const group *g) { return g->ops->field.binary; }

/* Returns the number of blocks that hold `count` points. */
INLINE size_t group_blocks(const group *g, size_t count) { return divide_up(count, g->lanes); }

/* Returns the standard reference to the identity of `g`. */
INLINE point_ref identity_ref(const group *g) { return (point_ref)g->identity; }

/* Returns the affine that `ref` refers to, without its sign. */
INLINE const void *affine_of(point_ref ref) { return (const void *)(ref & ~(point_ref)NEGATED); }

/* Sets the one-lane `point` to the identity. */
INLINE void set_identity(const group *g, void *point) {
    g->ops->add_runs(g, nullptr, point, true, &(ref_run){(const point_ref[]){identity_ref(g)}, 1},
                     1);
}

/* Allocates `blocks` uninitialized point blocks. */
INLINE void *alloc_points(const group *g, memory_arena *arena, size_t blocks) {
    return arena_alloc(arena, blocks, g->ops->point_size);
}

/* Allocates `count` uninitialized affines. */
INLINE void *alloc_affines(const group *g, memory_arena *arena, size_t count) {
    return arena_alloc(arena, count, g->ops->affine_size);
}

/* Returns block `index` of `points`. */
INLINE void *point_block(const group *g, const void *points, size_t index) {
    return array_at(points, g->ops->point_size, index);
}

/* Returns the field block of coordinate `index` in block `block` of `points`. */
INLINE void *coordinate_at(const group *g, const void *points, size_t block, size_t index) {
    return field_block(&g->f, point_block(g, points, block), index);
}

/* Returns affine `index` of `affines`. */
INLINE void *affine_at(const group *g, const void *affines, size_t index) {
    return array_at(affines, g->ops->affine_size, index);
}

#endif
