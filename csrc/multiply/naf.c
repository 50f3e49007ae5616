/* Implements Straus's method with non-adjacent forms. */
#include "multiply/naf.h"

/* A digit of width w is 0, or odd and below 2^(w - 1) in magnitude. */
enum { WIDTH = 5, ENTRIES = 1 << (WIDTH - 2), FIXED_WIDTH = 11 };

/* One addition to a sum. Those of one sum at one bit position form a linked list. */
typedef struct addition {
    point_ref entry; /* An affine if `is_affine` is set, and otherwise a point. */
    bool is_affine;
    const struct addition *next;
} addition;

/* The odd multiples of one point: digit d selects first + |d| / 2 * stride, negated if d < 0. */
typedef struct {
    point_ref first;
    size_t stride;
    unsigned width;
    bool is_affine;
} odd_multiples;

naf_table naf_table_build(const group *g, memory_arena *arena, const comb_set *comb,
                          unsigned bits) {
    unsigned half_bits = (bits + 1) / 2;
    size_t entries = count_entries(g, FIXED_WIDTH);
    point_ref bases[] = {comb_power_of_two(g, comb, 0), comb_power_of_two(g, comb, half_bits)};
    void *affines = alloc_affines(g, arena, 2 * entries);
    fill_multiples(g, arena, affines, bases, 2, entries, nullptr);
    return (naf_table){affines, half_bits, comb->words};
}

bool prefers_naf(const group *g, size_t sum_count, const term_list *lists, size_t list_count) {
    /* On a Weierstrass curve, the fixed windows of longer sums use affine additions. */
    return supports_naf(g) && (g->ops->weierstrass ? count_terms(lists, list_count, sum_count) <= 2
                                                   : !lists[0].lambda_scalars);
}

/* Returns the odd multiples of the first point of `list`. Those of the other points follow at
 * intervals of one entry, and for a split list, so do those of lambda times each point. Only a
 * Weierstrass curve saves enough in each addition to pay for the conversion to affines. */
static odd_multiples build_odd_multiples(const group *g, memory_arena *arena,
                                         const term_list *list) {
    size_t count = list->count, total = ENTRIES * count, size = count * g->ops->point_size;
    void *multiples = alloc_points(g, arena, total);
    group_add_refs(g, arena, multiples, true, list->points, count);
    void *doubled = memcpy(alloc_points(g, arena, count), multiples, size);
    g->ops->double_n(g, doubled, count, 1, nullptr);
    for (size_t j = 1; j < ENTRIES; j++) {
        void *next = memcpy(array_at(multiples, size, j), array_at(multiples, size, j - 1), size);
        g->ops->add(g, next, doubled, count, false);
    }
    if (!g->ops->weierstrass)
        return (odd_multiples){(point_ref)multiples, size, WIDTH, false};

    size_t halves = list->lambda_scalars ? 2 : 1;
    void *affines = alloc_affines(g, arena, halves * total);
    void **targets = ARENA_ALLOC(arena, void *, total);
    for (size_t half = 0; half < halves; half++) {
        if (half) {
            /* The affines are loaded with Z = 1, so their images need no second inversion. */
            group_add_refs(g, arena, multiples, true, (const point_ref *)targets, total);
            group_endomorphism(g, multiples, total, false);
        }
        for (size_t j = 0; j < ENTRIES; j++)
            for (size_t i = 0; i < count; i++)
                targets[j * count + i] = affine_at(g, affines, (j * halves + half) * count + i);
        g->ops->normalize(g, arena, targets, multiples, total);
    }
    return (odd_multiples){(point_ref)affines, halves * count * g->ops->affine_size, WIDTH, true};
}

/* Recodes `scalar`, which has `words` words and is below 2^bits, and links an addition from `table`
 * for each nonzero digit into by_position[0, bits]. */
static void link_digits(memory_arena *arena, const addition **by_position, const word *scalar,
                        size_t words, unsigned bits, odd_multiples table) {
    addition *next = ARENA_ALLOC(arena, addition, bits / table.width + 1);
    word carry = 0, radix = (word)1 << table.width;
    for (size_t position = 0; position <= bits;) {
        /* Bits that equal the carry give zero digits. */
        word upcoming = words_bits(scalar, words, position, 32 + table.width);
        unsigned zeros = (unsigned)__builtin_ctzll((upcoming ^ (0 - carry)) | (word)1 << 32);
        position += zeros;
        if (zeros == 32)
            continue;
        word window = (upcoming >> zeros & (radix - 1)) + carry;
        carry = window >> (table.width - 1);
        word magnitude = carry ? radix - window : window;
        DEBUG_ASSERT(position <= bits && magnitude % 2 && magnitude < radix / 2);
        point_ref entry = (table.first + magnitude / 2 * table.stride) ^ carry;
        __builtin_prefetch((const void *)entry);
        *next = (addition){entry, table.is_affine, by_position[position]};
        by_position[position] = next++;
        position += table.width;
    }
}

/* Links the additions of term `index` of `list`, whose tables start at `tables`. */
static void link_term(const group *g, memory_arena *arena, const addition **by_position,
                      const term_list *list, size_t index, odd_multiples tables) {
    size_t entry_size = tables.is_affine ? g->ops->affine_size : g->ops->point_size;
    size_t offset = index * list->words;
    tables.first += index * entry_size;
    link_digits(arena, by_position, list->scalars + offset, list->words, list->bits, tables);
    if (!list->lambda_scalars)
        return;
    tables.first += list->count * entry_size + list->lambda_negated[index];
    link_digits(arena, by_position, list->lambda_scalars + offset, list->words, list->bits, tables);
}

static void link_fixed_term(const group *g, memory_arena *arena, const addition **by_position,
                            const naf_table *table, const word *scalar) {
    for (size_t half = 0; half < 2; half++) {
        word part[MAX_WORDS];
        words_extract(part, scalar, table->words, half * table->half_bits, table->half_bits);
        void *first = affine_at(g, table->affines, half * count_entries(g, FIXED_WIDTH));
        link_digits(arena, by_position, part, divide_up(table->half_bits, 64), table->half_bits,
                    (odd_multiples){(point_ref)first, 2 * g->ops->affine_size, FIXED_WIDTH, true});
    }
}

/* Sets `sum` to the sum of 2^i times the entries in by_position[i], for i < positions. */
static void run_additions(const group *g, void *sum, const addition *const *by_position,
                          size_t positions) {
    set_identity(g, sum);
    size_t previous = 0; /* The position of the last addition, or 0 before the first. */
    for (size_t position = positions; position--;) {
        if (!by_position[position] && position)
            continue;
        if (previous)
            g->ops->double_n(g, sum, 1, (unsigned)(previous - position), nullptr);
        previous = position;
        for (const addition *term = by_position[position]; term; term = term->next) {
            if (term->is_affine)
                g->ops->add_runs(g, nullptr, sum, false, &(ref_run){&term->entry, 1}, 1);
            else
                g->ops->add(g, sum, affine_of(term->entry), 1, term->entry & NEGATED);
        }
    }
}

void msm_naf(const group *g, memory_arena *arena, void *sums, size_t sum_count,
             const term_list *lists, size_t list_count, const fixed_terms *fixed) {
    arena_mark mark = arena->top;
    size_t positions = max_size(lists[0].bits, fixed ? fixed->table->half_bits : 0) + 1;
    odd_multiples *tables = ARENA_ALLOC(arena, odd_multiples, list_count);
    for (size_t l = 0; l < list_count; l++)
        if (lists[l].count)
            tables[l] = build_odd_multiples(g, arena, lists + l);
    for (size_t sum = 0; sum < sum_count; sum++) {
        arena_mark sum_mark = arena->top;
        const addition **by_position = ARENA_ALLOC_ZEROED(arena, const addition *, positions);
        if (fixed)
            link_fixed_term(g, arena, by_position, fixed->table, fixed->scalars[sum]);
        for (size_t l = 0; l < list_count; l++)
            for (size_t i = sum; i < lists[l].count; i += sum_count)
                link_term(g, arena, by_position, lists + l, i, tables[l]);
        run_additions(g, point_block(g, sums, sum), by_position, positions);
        arena_release(arena, sum_mark);
    }
    arena_release(arena, mark);
}
