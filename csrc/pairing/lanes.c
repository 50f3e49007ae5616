/* Moves elements between the lanes of a SIMD group and its one-lane group. */
#include "pairing/pairing.h"

void copy_lanes(const group *to, void *target, const group *from, const void *source, size_t first,
                size_t count) {
    word values[MAX_LANES][MAX_POINT_WORDS];
    DEBUG_ASSERT(first + count <= MAX_LANES);
    for (size_t k = 0, offset = 0; k < to->ops->coordinates; k++, offset += element_words(&to->f)) {
        for (size_t i = 0; i < first + count; i += from->lanes)
            from->f.ops->store(&from->f, values[i] + offset, MAX_POINT_WORDS,
                               coordinate_at(from, source, i / from->lanes, k),
                               min_size(from->lanes, first + count - i), MONTGOMERY_FORM);
        for (size_t i = 0; i < count; i += to->lanes)
            to->f.ops->load(&to->f, coordinate_at(to, target, i / to->lanes, k),
                            values[first + i] + offset, MAX_POINT_WORDS,
                            min_size(to->lanes, count - i), MONTGOMERY_FORM);
    }
}

void *load_points(const group *to, memory_arena *arena, const group *from, const point_ref *refs,
                  size_t count) {
    void *points = alloc_points(from, arena, group_blocks(from, count));
    group_add_refs(from, arena, points, true, refs, count);
    return convert_points(to, arena, from, points, count);
}

void *convert_points(const group *to, memory_arena *arena, const group *from, void *points,
                     size_t count) {
    if (to == from)
        return points;
    void *converted = alloc_points(to, arena, group_blocks(to, count));
    copy_lanes(to, converted, from, points, 0, count);
    return converted;
}
