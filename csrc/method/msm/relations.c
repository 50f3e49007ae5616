/* Computes weighted sums of relations. Rows with equal keys are merged into one term, and products
 * of scalars are reduced only after they have all been added. */
#include "field/scalars.h"
#include "method/msm/msm.h"
#include "multiply/lattice.h"

/* Sets wide += a z. The sum cannot overflow, because the bit lengths of z and of the row count
 * total less than that of a scalar. */
INLINE void add_product_sized(word *wide, const word *a, size_t words, const word *z,
                              size_t z_words) {
    word product[2 * MAX_WORDS];
    words_mul(product, a, words, z, z_words);
    for (size_t i = words + z_words; i < 2 * words; i++)
        product[i] = 0;
    words_add(wide, wide, product, 2 * words);
}

INLINE void add_product(word *wide, const word *a, size_t words, const word *z, size_t z_words) {
    if (words == 4 && z_words == 2)
        add_product_sized(wide, a, 4, z, 2);
    else if (words == 4 && z_words == 1)
        add_product_sized(wide, a, 4, z, 1);
    else
        add_product_sized(wide, a, words, z, z_words);
}

/* The merged terms of one sum. They have a stride of `stride` in arrays that other sums share. */
typedef struct {
    word *generator_scalars, *key_scalars; /* These are double-width, and start at zero. */
    point_ref *keys;
    size_t stride, count;
} merged_terms;

INLINE void merge_scalars(job_state *job, merged_terms *terms, size_t row, const word *u,
                          const word *v, const word *z, size_t z_words) {
    size_t words = job->order->words;
    uint32_t key = job->key_indices[row], *term = job->term_indices + key;
    if (*term == NO_INDEX) {
        *term = (uint32_t)(terms->count++ * terms->stride);
        terms->keys[*term] = job->keys[key];
    }
    add_product(terms->generator_scalars, u, words, z, z_words);
    add_product(terms->key_scalars + 2 * words * *term, v, words, z, z_words);
}

INLINE void merge_row(job_state *job, merged_terms *terms, size_t row, const word *z,
                      size_t z_words) {
    merge_scalars(job, terms, row, scalar_at(job, job->u, row), scalar_at(job, job->v, row), z,
                  z_words);
}

/* Merges terms whose weights are as long as scalars. Their products must be reduced first, or the
 * sum would overflow. */
static void merge_full_width_weights(job_state *job, merged_terms *terms, const uint32_t *rows,
                                     const term_list *nonces) {
    size_t words = job->order->words;
    word *u = ARENA_ALLOC(&job->arena, word, nonces->count * words);
    word *v = ARENA_ALLOC(&job->arena, word, nonces->count * words);
    for (size_t i = 0; i < nonces->count; i++) {
        words_copy(u + i * words, scalar_at(job, job->u, rows[i]), words);
        words_copy(v + i * words, scalar_at(job, job->v, rows[i]), words);
    }
    scalars_mul(job->order, u, u, nonces->scalars, nonces->count);
    scalars_mul(job->order, v, v, nonces->scalars, nonces->count);
    for (size_t i = 0; i < nonces->count; i++)
        merge_scalars(job, terms, rows[i], u + i * words, v + i * words, &(word){1}, 1);
}

static void reset_term_indices(job_state *job, const uint32_t *rows, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++)
        if (rows[i * stride] != NO_INDEX)
            job->term_indices[job->key_indices[rows[i * stride]]] = NO_INDEX;
}

/* Computes `count` MSMs in the lanes of `points` like msm_straus_per_lane, and adds
 * generator_scalars[i] G to lane i. If `count` is half a block, there is one list, as for
 * msm_straus_per_lane_pair. */
static void sum_with_generator(job_state *job, void *points, size_t count, const term_list *lists,
                               size_t list_count, const word *const *generator_scalars,
                               unsigned window) {
    const group *g = job->g;
    if (!window && prefers_naf(g, count, lists, list_count)) {
        fixed_terms fixed = {&job->scheme->context->generator_naf, generator_scalars};
        msm_naf(g, &job->arena, points, count, lists, list_count,
                job->without_generator ? nullptr : &fixed);
        return;
    }
    if (count < g->lanes)
        msm_straus_per_lane_pair(g, &job->arena, points, lists[0], window);
    else
        msm_straus_per_lane(g, &job->arena, points, count / g->lanes, lists, list_count, window,
                            nullptr);
    comb_terms terms = {&job->group_ctx->generator, nullptr, generator_scalars};
    if (!job->without_generator)
        combs_add(g, &job->arena, points, false, &terms, 1, count);
}

/* Returns the terms -z R of each of `subbatches`. */
static term_list build_subbatch_nonce_terms(job_state *job, subbatch_table subbatches,
                                            randomizer_list z) {
    size_t count = subbatches.size * subbatches.width, words = z.values ? randomizer_words(z) : 1;
    point_ref *nonces = ARENA_ALLOC(&job->arena, point_ref, count);
    word *weights = ARENA_ALLOC_ZEROED(&job->arena, word, count * words);
    for (size_t i = 0; i < count; i++) {
        nonces[i] = job->nonces[subbatches.member_rows[i]] ^ NEGATED;
        weights[i * words] = 1;
        if (z.values && i >= subbatches.width)
            words_copy(weights + i * words, z.values + subbatches.member_rows[i] * words, words);
    }
    return make_term_list(nonces, weights, words, z.values ? z.bits : 1, count);
}

/* Returns the terms z v Q of each of `subbatches`, with equal keys merged. The scalar of G for each
 * subbatch precedes the scalars of the list. */
static term_list build_subbatch_key_terms(job_state *job, subbatch_table subbatches,
                                          randomizer_list z) {
    static const word one = 1;
    memory_arena *arena = &job->arena;
    size_t words = job->order->words, width = subbatches.width, steps = 1;
    /* These hold `width` scalars for G, followed by the scalars for the keys. */
    word *wide = ARENA_ALLOC_ZEROED(arena, word, (1 + subbatches.size) * width * 2 * words);
    word *scalars = ARENA_ALLOC(arena, word, (1 + subbatches.size) * width * words);
    point_ref *keys = ARENA_ALLOC(arena, point_ref, subbatches.size * width);
    for (size_t i = 0; i < subbatches.size * width; i++)
        keys[i] = identity_ref(job->g);
    for (size_t i = 0; i < width; i++) {
        merged_terms terms = {wide + 2 * words * i, wide + 2 * words * (width + i), keys + i, width,
                              0};
        for (size_t k = 0; k < subbatches.size; k++) {
            size_t row = subbatches.member_rows[k * width + i], z_words = randomizer_words(z);
            if (row != NO_INDEX && k && z.values)
                merge_row(job, &terms, row, z.values + row * z_words, z_words);
            else if (row != NO_INDEX)
                merge_row(job, &terms, row, &one, 1);
        }
        reset_term_indices(job, subbatches.member_rows + i, subbatches.size, width);
        steps = max_size(steps, terms.count);
    }
    if (subbatches.size > 1)
        scalars_reduce_wide(job->order, scalars, wide, (1 + steps) * width);
    else /* The scalars of a single member are already reduced. */
        for (size_t i = 0; i < 2 * width; i++)
            words_copy(scalars + i * words, wide + 2 * i * words, words);
    return make_term_list(keys, scalars + width * words, words, job->order->bits, steps * width);
}

void sum_subbatches(job_state *job, void *points, subbatch_table subbatches, randomizer_list z,
                    bool subtract_nonces, unsigned window) {
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t width = subbatches.width, blocks = width / job->g->lanes;
    term_list lists[2] = {build_subbatch_key_terms(job, subbatches, z)};
    const word **generator_scalars = ARENA_ALLOC(arena, const word *, width);
    for (size_t i = 0; i < width; i++)
        generator_scalars[i] = lists[0].scalars - (width - i) * lists[0].words;
    /* Only weighted nonces need doublings, and tau-adic key scalars have none to share. */
    bool share_doublings = subtract_nonces && z.values && !job->g->params->koblitz;
    if (subtract_nonces)
        lists[1] = build_subbatch_nonce_terms(job, subbatches, z);
    if (!share_doublings)
        lists[0] = split_terms(job->g, arena, lists[0]);
    sum_with_generator(job, points, width, lists, 1 + share_doublings, generator_scalars, window);
    if (subtract_nonces && !share_doublings) {
        void *nonces = alloc_points(job->g, arena, blocks);
        msm_straus_per_lane(job->g, arena, nonces, blocks, lists + 1, 1, window, nullptr);
        job->g->ops->add(job->g, points, nonces, blocks, false);
    }
    arena_release(arena, mark);
}

void sum_subbatches_separately(job_state *job, void *points, subbatch_table subbatches,
                               randomizer_list z, bool subtract_nonces, unsigned window) {
    const group *g = job->g;
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t width = subbatches.width, blocks = width / g->lanes;
    window = choose_straus_width(g, window);
    term_list keys = build_subbatch_key_terms(job, subbatches, z);
    keys.tau_adic = g->params->koblitz;
    point_ref *generator_refs = ARENA_ALLOC(arena, point_ref, width);
    for (size_t i = 0; i < width; i++)
        generator_refs[i] = generator_ref(job->group_ctx);
    term_list generators = make_term_list(generator_refs, keys.scalars - width * keys.words,
                                          keys.words, keys.bits, width);
    generators.tau_adic = keys.tau_adic;
    msm_separately(g, arena, points, true, blocks, &generators, window);
    msm_separately(g, arena, points, false, blocks, &keys, window);
    if (subtract_nonces) {
        term_list nonces = build_subbatch_nonce_terms(job, subbatches, z);
        /* These terms have the randomizer 1, so they need no multiplication. */
        size_t unit_count = z.values ? width : nonces.count;
        for (size_t first = 0; first < unit_count; first += width)
            group_add_refs(g, arena, points, false, nonces.points + first, width);
        nonces =
            make_term_list(nonces.points + unit_count, nonces.scalars + unit_count * nonces.words,
                           nonces.words, nonces.bits, nonces.count - unit_count);
        msm_separately(g, arena, points, false, blocks, &nonces, window);
    }
    arena_release(arena, mark);
}

void compute_scaled_residues(job_state *job, void *points, const uint32_t *rows, size_t count,
                             unsigned window) {
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    size_t words = job->order->words;
    word *u = ARENA_ALLOC_ZEROED(arena, word, count * words), all_bits[MAX_WORDS] = {0};
    word *numerators = ARENA_ALLOC_ZEROED(arena, word, 2 * count * words);
    word *denominators = numerators + count * words;
    point_ref *refs = ARENA_ALLOC(arena, point_ref, 2 * count);
    const word **generator_scalars = ARENA_ALLOC(arena, const word *, count);
    for (size_t i = 0, offset = 0; i < count; i++, offset += words) {
        refs[i] = refs[count + i] = identity_ref(job->g);
        generator_scalars[i] = u + offset;
        if (rows[i] == NO_INDEX)
            continue;
        const word *v = scalar_at(job, job->v, rows[i]);
        refs[i] = job->keys[job->key_indices[rows[i]]];
        refs[i] ^=
            find_short_fraction_var(job->order, numerators + offset, denominators + offset, v);
        refs[count + i] = job->nonces[rows[i]] ^ NEGATED;
        words_copy(u + offset, scalar_at(job, job->u, rows[i]), words);
        for (size_t w = 0; w < words; w++)
            all_bits[w] |= numerators[offset + w] | denominators[offset + w];
    }
    scalars_mul(job->order, u, u, denominators, count);
    term_list list =
        make_term_list(refs, numerators, words, words_bit_length_var(all_bits, words), 2 * count);
    sum_with_generator(job, points, count, &list, 1, generator_scalars, window);
    arena_release(arena, mark);
}

term_list build_nonce_terms(job_state *job, const uint32_t *rows, size_t count, randomizer_list z,
                            bool split) {
    size_t z_words = randomizer_words(z);
    unsigned bits = split ? (z.bits + 1) / 2 : z.bits;
    size_t words = divide_up(bits, 64);
    point_ref *nonces = ARENA_ALLOC(&job->arena, point_ref, count);
    word *weights = ARENA_ALLOC(&job->arena, word, (1 + split) * count * words);
    for (size_t i = 0; i < count; i++) {
        const word *value = z.values + rows[i] * z_words;
        nonces[i] = job->nonces[rows[i]] ^ NEGATED;
        for (size_t half = 0; half <= split; half++)
            words_extract(weights + (half * count + i) * words, value, z_words, half * bits, bits);
    }
    term_list list = make_term_list(nonces, weights, words, bits, count);
    if (split) {
        list.lambda_scalars = weights + count * words;
        list.lambda_negated = ARENA_ALLOC_ZEROED(&job->arena, bool, count);
    }
    return list;
}

term_list build_key_terms(job_state *job, const uint32_t *rows, const term_list *nonces) {
    memory_arena *arena = &job->arena;
    size_t words = job->order->words, max_keys = min_size(nonces->count, job->counters.keys);
    word *scalars = ARENA_ALLOC(arena, word, (1 + max_keys) * words);
    point_ref *keys = ARENA_ALLOC(arena, point_ref, max_keys);
    arena_mark mark = arena->top;
    word *wide = ARENA_ALLOC_ZEROED(arena, word, (1 + max_keys) * 2 * words);
    merged_terms terms = {wide, wide + 2 * words, keys, 1, 0};
    if (nonces->lambda_scalars) {
        for (size_t i = 0; i < nonces->count; i++)
            merge_row(job, &terms, rows[i], nonces->lambda_scalars + i * nonces->words,
                      nonces->words);
        scalars_reduce_wide(job->order, scalars, wide, 1 + terms.count);
        /* Adding the other half cannot overflow, because lambda is well below 2^(64 words). */
        const word *lambda = job->g->params->glv.lambda;
        for (size_t i = 0; i <= terms.count; i++) {
            if (words == 4)
                words_mul(wide + 8 * i, scalars + 4 * i, 4, lambda, 4);
            else
                words_mul(wide + 2 * words * i, scalars + words * i, words, lambda, words);
        }
    }
    if (nonces->words == words)
        merge_full_width_weights(job, &terms, rows, nonces);
    else
        for (size_t i = 0; i < nonces->count; i++)
            merge_row(job, &terms, rows[i], nonces->scalars + i * nonces->words, nonces->words);
    reset_term_indices(job, rows, nonces->count, 1);
    scalars_reduce_wide(job->order, scalars, wide, 1 + terms.count);
    arena_release(arena, mark);
    return make_term_list(keys, scalars + words, words, job->order->bits, terms.count);
}

void add_generator_term(job_state *job, serial_point *sum, const term_list *keys) {
    const group_context *serial = job->scheme->context->serial;
    comb_terms generator = {&serial->generator, nullptr,
                            (const word *[]){keys->scalars - keys->words}};
    combs_add(&serial->g, &job->arena, sum, false, &generator, 1, 1);
}

void compute_residue(job_state *job, serial_point *sum, msm_algorithm *algorithm, unsigned window,
                     const uint32_t *rows, size_t count, randomizer_list z) {
    memory_arena *arena = &job->arena;
    arena_mark mark = arena->top;
    bool split =
        job->g->params->glv.half_bits && (algorithm == msm_straus || algorithm == msm_pippenger);
    term_list nonces = build_nonce_terms(job, rows, count, z, split);
    term_list keys = build_key_terms(job, rows, &nonces);
    term_list lists[] = {split ? split_terms(job->g, arena, keys) : keys, nonces};
    algorithm(job->g, arena, sum, lists, window);
    add_generator_term(job, sum, &keys);
    arena_release(arena, mark);
}
