/* Converts between plain term lists and lists that are split by the curve's endomorphism. */
#include "multiply/lattice.h"
#include "multiply/multiply.h"

term_list split_terms(const group *g, memory_arena *arena, term_list list) {
    const endomorphism *glv = &g->params->glv;
    list.tau_adic = g->params->koblitz;
    if (!glv->half_bits)
        return list;
    size_t words = divide_up(glv->half_bits, 64);
    word *scalars = ARENA_ALLOC(arena, word, 2 * list.count * words);
    word *lambda_scalars = scalars + list.count * words;
    point_ref *points = ARENA_ALLOC(arena, point_ref, list.count);
    bool *lambda_negated = ARENA_ALLOC(arena, bool, list.count);
    for (size_t i = 0; i < list.count; i++) {
        word halves[2][MAX_WORDS];
        split_scalar(glv, halves, list.scalars + i * list.words, list.words);
        bool negative = words_abs(halves[0], words + 1);
        lambda_negated[i] = negative != words_abs(halves[1], words + 1);
        points[i] = list.points[i] ^ negative;
        words_copy(scalars + i * words, halves[0], words);
        words_copy(lambda_scalars + i * words, halves[1], words);
        DEBUG_ASSERT(words_bit_length_var(halves[0], words + 1) <= glv->half_bits &&
                     words_bit_length_var(halves[1], words + 1) <= glv->half_bits);
    }
    return (term_list){points,         scalars,        words, glv->half_bits, list.count,
                       lambda_scalars, lambda_negated, false, nullptr};
}

term_list flatten_split_terms(const group *g, memory_arena *arena, term_list list) {
    if (!list.lambda_scalars)
        return list;
    size_t count = list.count, size = count * list.words * sizeof(word);
    point_ref *points = ARENA_ALLOC(arena, point_ref, 2 * count);
    word *scalars = arena_alloc(arena, 2, size);
    memcpy(scalars, list.scalars, size);
    memcpy(array_at(scalars, size, 1), list.lambda_scalars, size);
    memcpy(points, list.points, count * sizeof *points);
    group_endomorphism_images(g, arena, points + count, list.points, count);
    for (size_t i = 0; i < count; i++)
        points[count + i] |= list.lambda_negated[i];
    return make_term_list(points, scalars, list.words, list.bits, 2 * count);
}
