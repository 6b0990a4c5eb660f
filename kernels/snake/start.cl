// Finds the snake's first rectangle, and computes a polygon's tallies from scratch.
//
// The search tries every rectangle whose sides lie on a coarse grid. `crossings` is a summed-area
// table on that grid: it holds the tally of everything above and left of each grid point. So a
// rectangle costs four look-ups.
#include "snake/turn.h"

// Returns the number of grid cells along a side. A small region has fewer, so that none is empty.
static inline int cells_along(int length) {
    return min(length, (int)GRID_CELLS);
}

static inline int line_at(int first, int length, int line) {
    return first + length * line / cells_along(length);
}

// A thread for each grid point sums what lies left of it, in the band of rows just above it.
kernel void tally_bands(global Tally *crossings, global const RunningSum *sums, Rules rules) {
    const int column = (int)get_global_id(0);
    const int row = (int)get_global_id(1);
    const KsBox roi = rules.roi;
    if (column > cells_along(roi.width) || row > cells_along(roi.height))
        return;
    const int x = line_at(roi.x, roi.width, column);
    const Node top = {x, line_at(roi.y, roi.height, max(row - 1, 0))};
    const Node bottom = {x, line_at(roi.y, roi.height, row)};
    crossings[row * GRID_LINES + column] = tally_edge(sums, rules.width, top, bottom, 0, 1);
}

// Accumulates the bands downwards, which completes the summed-area table.
kernel void stack_bands(global Tally *crossings, Rules rules) {
    const int column = (int)get_global_id(0);
    if (column > cells_along(rules.roi.width))
        return;
    for (int row = 1; row <= cells_along(rules.roi.height); row++)
        crossings[row * GRID_LINES + column] = tally_add(
            crossings[row * GRID_LINES + column], crossings[(row - 1) * GRID_LINES + column]);
}

static inline Tally rectangle_tally(global const Tally *crossings, int left, int top, int right,
                                    int bottom) {
    return tally_subtract(
        tally_add(crossings[bottom * GRID_LINES + right], crossings[top * GRID_LINES + left]),
        tally_add(crossings[bottom * GRID_LINES + left], crossings[top * GRID_LINES + right]));
}

// Returns the rectangle with the lower misfit. In a tie, the smaller one is taken to be the object,
// and the larger its background.
static inline Guess better(Guess a, Guess b) {
    const bool is_smaller = (long)b.box.width * b.box.height < (long)a.box.width * a.box.height;
    return b.misfit < a.misfit || (b.misfit == a.misfit && is_smaller) ? b : a;
}

// A thread for each choice of left, top and bottom side tries every right side.
kernel void try_rectangles(global Guess *guesses, global const Tally *crossings, Rules rules) {
    const int left = (int)get_global_id(0);
    const int top = (int)get_global_id(1);
    const int bottom = (int)get_global_id(2) + 1;
    const KsBox roi = rules.roi;
    const int columns = cells_along(roi.width);
    const int rows = cells_along(roi.height);
    if (left >= GRID_CELLS || top >= GRID_CELLS || bottom > GRID_CELLS)
        return;
    const Tally whole = rectangle_tally(crossings, 0, 0, columns, rows);
    const int x = line_at(roi.x, roi.width, left);
    const int y = line_at(roi.y, roi.height, top);
    Guess best = {-BLOCKED, {0, 0, 0, 0}};
    for (int right = left + 1; right <= columns && top < bottom && bottom <= rows; right++) {
        const Guess guess = {
            partition_misfit(rectangle_tally(crossings, left, top, right, bottom), whole, rules),
            {x, y, line_at(roi.x, roi.width, right) - x, line_at(roi.y, roi.height, bottom) - y}};
        best = better(best, guess);
    }
    guesses[((bottom - 1) * GRID_CELLS + top) * GRID_CELLS + left] = best;
}

// One pass of a reduction: each thread finds the best of GRID_CELLS guesses that lie `spacing`
// apart, and stores it over the first. Three passes leave the best of all in guesses[0].
kernel void keep_best(global Guess *guesses, int spacing) {
    const int first = (int)get_global_id(0);
    if (first >= spacing)
        return;
    Guess best = guesses[first];
    for (int i = 1; i < GRID_CELLS; i++)
        best = better(best, guesses[first + i * spacing]);
    guesses[first] = best;
}

static inline Node corner_of(KsBox box, int corner) { // Clockwise from the top left.
    const Node node = {box.x + (corner == 1 || corner == 2 ? box.width : 0),
                       box.y + (corner >= 2 ? box.height : 0)};
    return node;
}

// Sets the polygon to the user's box if there is one, and otherwise to the best guess.
kernel void place_rectangle(global Node *polygon, global const Guess *guesses, KsBox box) {
    for (int corner = 0; corner < 4; corner++)
        polygon[corner] = corner_of(box.width > 0 ? box : guesses[0].box, corner);
}

// Tallies the polygon and the region of interest. Each lane takes its part of every edge's rows.
kernel void recount(global Tally *partial_sums, global const Node *polygon, int nodes,
                    global const RunningSum *sums, Rules rules) {
    const int lane = (int)get_global_id(0);
    if (lane >= RECOUNT_LANES)
        return;
    Tally inside = {0, 0, 0};
    Tally whole = {0, 0, 0};
    for (int i = 0; i < nodes; i++)
        inside = tally_add(inside, tally_edge(sums, rules.width, polygon[i],
                                              polygon[next_node(i, nodes)], lane, RECOUNT_LANES));
    for (int i = 0; i < 4; i++)
        whole = tally_add(whole,
                          tally_edge(sums, rules.width, corner_of(rules.roi, i),
                                     corner_of(rules.roi, next_node(i, 4)), lane, RECOUNT_LANES));
    partial_sums[lane] = inside;
    partial_sums[RECOUNT_LANES + lane] = whole;
}

// Adds up the partial sums of `recount`, and computes the criterion.
kernel void appraise(global Snake *snake, global Outcome *outcome, global const Tally *partial_sums,
                     int nodes, Rules rules) {
    Snake result = {{0, 0, 0}, {0, 0, 0}, 0, 0, nodes, 0};
    for (int lane = 0; lane < RECOUNT_LANES; lane++) {
        result.inside = tally_add(result.inside, partial_sums[lane]);
        result.whole = tally_add(result.whole, partial_sums[RECOUNT_LANES + lane]);
    }
    result.misfit = partition_misfit(result.inside, result.whole, rules);
    result.one_region_misfit = region_misfit(result.whole, rules);
    *snake = result;
    outcome->snake = result;
}
