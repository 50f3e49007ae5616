/* Miller's loop for a few pairs on four lanes. The lines are computed with one pair in each lane,
 * but multiplied with one quarter of the loop in each lane. That leaves no lane idle in the
 * multiplications, and each lane has only a quarter of the squarings. */

/* The loop has 63 tangents and 5 chords. */
enum { LINE_COUNT = 68, LINES_PER_LANE = LINE_COUNT / LANES };
static_assert(LINE_COUNT % LANES == 0, "the lanes must divide the lines");

/* The lines of one block of pairs, in the order of the loop. */
typedef struct {
    fe lines[LINE_COUNT][3];
    size_t count;
    lane_mask idle;
} line_list;

static void append_line(const field *, void *list, fe line[3], lane_mask idle) {
    line_list *lines = list;
    if (!line)
        return;
    memcpy(lines->lines[lines->count++], line, sizeof *lines->lines);
    lines->idle = idle;
}

/* Sets lane i of `line` to line i LINES_PER_LANE + `index` of the pair in lane `pair` of `list`. */
NOINLINE void gather_lines(fe line[3], const line_list *list, size_t pair, size_t index) {
    for (size_t k = 0; k < 3; k++) {
        DEBUG_ONLY(line[k] = list->lines[index][k];) /* This copies the bounds. */
        EACH_PART(part) {
            EACH_LIMB(i) {
                EACH_LANE(lane) {
                    const fe *source = list->lines[lane * LINES_PER_LANE + index] + k;
                    memcpy((word *)(PART(line + k, part)->limb + i) + lane,
                           (const word *)(PART(source, part)->limb + i) + pair, sizeof(word));
                }
            }
        }
    }
}

static void gt_miller_by_ranges(const group *g, memory_arena *arena, void *result, unsigned *shifts,
                                const point_ref *g1_refs, const point_ref *g2_refs, size_t steps) {
    const field *f = &g->f;
    arena_mark mark = arena->top;
    line_list *lists = ARENA_ALLOC(arena, line_list, steps);
    for (size_t b = 0; b < steps; b++) {
        lists[b].count = 0;
        lists[b].idle = ALL_LANES;
        miller_loop(f, arena, append_line, lists + b, g1_refs + b * LANES, g2_refs + b * LANES, 1);
    }
    /* A squaring precedes each tangent. */
    lane_mask tangents[LINES_PER_LANE] = {0};
    memset(shifts, 0, LANES * sizeof *shifts);
    for (unsigned bit = 63, line = 0; bit--; line += 1 + (BLS12_MINUS_SEED >> bit & 1)) {
        tangents[line % LINES_PER_LANE] |= (lane_mask)1 << line / LINES_PER_LANE;
        shifts[line / LINES_PER_LANE]++;
    }
    fp12 both[2], *buffers[] = {both, both + 1};
    fp12_one(f, both);
    for (size_t index = 0; index < LINES_PER_LANE; index++) {
        if (index) {
            fp12_square(f, buffers[1], buffers[0]);
            for (size_t k = 0; k < 6; k++)
                fe_select(buffers[0]->coefficient + k, tangents[index], buffers[1]->coefficient + k,
                          buffers[0]->coefficient + k);
        }
        for (size_t pair = 0; pair < steps * LANES; pair++) {
            fe line[3];
            if (lists[pair / LANES].idle >> pair % LANES & 1)
                continue;
            gather_lines(line, lists + pair / LANES, pair % LANES, index);
            gt_accumulate(f, buffers, line, 0);
        }
    }
    fp12_conjugate(f, buffers[0], ALL_LANES);
    *(fp12 *)result = *buffers[0];
    arena_release(arena, mark);
}
