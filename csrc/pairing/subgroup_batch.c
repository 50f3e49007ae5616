/* Tests that many points of G1 or G2 all lie in the subgroup, by testing a few random combinations
 * of them. docs/security.md has the argument.
 *
 * The coefficients of a combination take q values, where q is the least prime factor of the
 * cofactor. They are the balanced base-q digits of random weights. A pass gives each point one
 * weight of several digits, and adds the point to the bucket of that weight. All the combinations
 * of the pass then follow from its buckets. */
#include "multiply/buckets.h"
#include "pairing/pairing.h"

typedef struct {
    int base;
    size_t digits, passes;
} test_params;

/* A weight is 16 random bits mod base^digits, so a pass errs with probability at most base^-digits
 * + 2^-16. All passes together err with probability below 2^-133. */
static const test_params params_by_group[] = {
    [BATCHSIG_GROUP_G1] = {.base = 3, .digits = 4, .passes = BATCHSIG_SUBGROUP_WEIGHTS},
    [BATCHSIG_GROUP_G2] = {.base = 13, .digits = 2, .passes = 18},
};

/* The buckets of each pass in turn, for the weights 1 to `max_weight`. */
typedef struct {
    const point_ref *sums;
    int max_weight;
} bucket_list;

/* Returns the bucket reference of `weight`, in the list whose bucket for the weight 1 is `first`.
 * The weight 0 selects the bucket `discarded`. */
INLINE point_ref get_bucket_ref(int weight, size_t first, size_t discarded) {
    return !weight ? 2 * discarded : 2 * (first + (size_t)__builtin_abs(weight) - 1) + (weight < 0);
}

static const point_ref *fill_buckets(const group *g, memory_arena *arena, size_t buckets,
                                     const bucket_assignment *assignments, size_t count) {
    point_ref *sums = ARENA_ALLOC(arena, point_ref, buckets);
    sum_buckets(g, arena, sums, alloc_affines(g, arena, buckets), buckets, assignments, count);
    return sums;
}

static bucket_list sum_by_weight(const group *g, memory_arena *arena, const test_params *params,
                                 const point_ref *refs, const uint16_t *random, size_t count) {
    int modulus = 1;
    for (size_t i = 0; i < params->digits; i++)
        modulus *= params->base;
    int max_weight = modulus / 2;
    size_t buckets = params->passes * (size_t)max_weight;
    bucket_assignment *assignments = ARENA_ALLOC(arena, bucket_assignment, params->passes);
    for (size_t pass = 0; pass < params->passes; pass++) {
        point_ref *bucket_refs = ARENA_ALLOC(arena, point_ref, count);
        for (size_t i = 0; i < count; i++)
            bucket_refs[i] =
                get_bucket_ref(random[i * BATCHSIG_SUBGROUP_WEIGHTS + pass] % modulus - max_weight,
                               pass * (size_t)max_weight, buckets);
        assignments[pass] = (bucket_assignment){refs, bucket_refs, count};
    }
    return (bucket_list){fill_buckets(g, arena, buckets, assignments, params->passes), max_weight};
}

/* Sums the buckets of `list` by the lowest digit of their weights into the result, and by the other
 * digits into `list` itself. */
static bucket_list split_lowest_digit(const group *g, memory_arena *arena,
                                      const test_params *params, bucket_list *list) {
    int max_digit = params->base / 2, max_high = list->max_weight / params->base;
    size_t count = params->passes * (size_t)list->max_weight;
    size_t low_count = params->passes * (size_t)max_digit;
    size_t buckets = low_count + params->passes * (size_t)max_high;
    point_ref *low_refs = ARENA_ALLOC(arena, point_ref, count),
              *high_refs = ARENA_ALLOC(arena, point_ref, count);
    for (size_t pass = 0, i = 0; pass < params->passes; pass++) {
        for (int weight = 1; weight <= list->max_weight; weight++, i++) {
            int high = (weight + max_digit) / params->base;
            low_refs[i] =
                get_bucket_ref(weight - high * params->base, pass * (size_t)max_digit, buckets);
            high_refs[i] = get_bucket_ref(high, low_count + pass * (size_t)max_high, buckets);
        }
    }
    bucket_assignment assignments[] = {{list->sums, low_refs, count},
                                       {list->sums, high_refs, count}};
    const point_ref *sums = fill_buckets(g, arena, buckets, assignments, 2);
    *list = (bucket_list){sums + low_count, max_high};
    return (bucket_list){sums, max_digit};
}

bool are_all_members(const pairing_group *p, memory_arena *arena, const point_ref *refs,
                     const uint16_t *random, size_t count) {
    const group *g = &p->g;
    const test_params *params = params_by_group + p->id;
    arena_mark mark = arena->top;
    size_t tests = params->passes * params->digits, max_digit = (size_t)params->base / 2;
    /* by_digit[d * tests + t] is the sum of the points whose coefficient in test t is +-(d + 1). */
    point_ref *by_digit = ARENA_ALLOC(arena, point_ref, max_digit * tests);
    bucket_list remaining = sum_by_weight(g, arena, params, refs, random, count);
    for (size_t digit = 0, test = 0; digit < params->digits; digit++) {
        bucket_list list = digit + 1 < params->digits
                               ? split_lowest_digit(g, arena, params, &remaining)
                               : remaining;
        for (size_t pass = 0; pass < params->passes; pass++, test++)
            for (size_t d = 0; d < max_digit; d++)
                by_digit[d * tests + test] = list.sums[pass * max_digit + d];
    }

    size_t blocks = group_blocks(g, tests);
    void *running = alloc_points(g, arena, blocks);
    group_add_refs(g, arena, running, true, by_digit + (max_digit - 1) * tests, tests);
    void *combinations = copy_points(g, arena, running, blocks);
    for (size_t d = max_digit - 1; d--;) {
        group_add_refs(g, arena, running, false, by_digit + d * tests, tests);
        g->ops->add(g, combinations, running, blocks, false);
    }
    lane_mask *members = ARENA_ALLOC(arena, lane_mask, blocks);
    test_membership(p, arena, members, combinations, blocks);
    bool all_pass = true;
    for (size_t i = 0; i < tests; i++)
        all_pass &= members[i / g->lanes] >> i % g->lanes & 1;
    arena_release(arena, mark);
    return all_pass;
}
