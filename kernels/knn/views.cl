// knn's drawing kernels: the decision regions, the links that points wait on, and the points.
#include "knn/nearest.h"

enum { FLASH_ROUNDS = 10 };

// Returns the squared distance to (x, y) in the picture's plane, from a point that may lie off that
// plane.
static inline float squared_distance_from(Place position, float x, float y) {
    return (position.x - x) * (position.x - x) + (position.y - y) * (position.y - y) +
           position.off_plane_squared;
}

static inline float texel_coordinate(float first, uint first_cell, float texel, KsTexels texels,
                                     Regions regions) {
    return first + regions.cell * ((float)first_cell + texel * (float)texels.stride);
}

static inline bool may_vote(int class_id, uint order, Search search) {
    return class_id != UNKNOWN && (search.is_incremental || order == 0);
}

// The layout of a block's shortlist: the number of points that could be among the k nearest
// anywhere in the block, the class that they all have (or UNKNOWN), and then those points.
enum { LIST_COUNT, LIST_CLASS, LIST_POINTS, MAX_LISTED = SHORTLIST_SIZE - LIST_POINTS };

kernel void find_shortlists(global int *lists, KsTexels texels, global const Place *positions,
                            global const int *classes, global const uint *orders, Regions regions,
                            Search search) {
    const uint blocks_across = round_up(texels.width, REGION_BLOCK) / REGION_BLOCK;
    if (get_global_id(0) >= blocks_across || get_global_id(1) * REGION_BLOCK >= texels.height)
        return;
    const float x =
        texel_coordinate(regions.left, texels.left, ((float)get_global_id(0) + 0.5F) * REGION_BLOCK,
                         texels, regions);
    const float y = texel_coordinate(
        regions.top, texels.top, ((float)get_global_id(1) + 0.5F) * REGION_BLOCK, texels, regions);
    TopK nearest;
    top_k_clear(&nearest, search.k);
    float threshold = float_infinity();
    for (uint point = 0; point < search.points; point += regions.stride) {
        const float distance = squared_distance_from(positions[point], x, y);
        if (distance < threshold && may_vote(classes[point], orders[point], search))
            threshold = top_k_insert(&nearest, search.k, distance, (int)point);
    }
    const float diagonal = 1.42F * REGION_BLOCK * regions.cell * (float)texels.stride;
    const float radius_squared = (sqrt(threshold) + diagonal) * (sqrt(threshold) + diagonal);
    global int *list =
        lists + (get_global_id(1) * blocks_across + get_global_id(0)) * SHORTLIST_SIZE;
    int count = 0;
    int common = UNKNOWN;
    for (uint point = 0; point < search.points; point += regions.stride) {
        if (squared_distance_from(positions[point], x, y) > radius_squared ||
            !may_vote(classes[point], orders[point], search))
            continue;
        common = count == 0 || classes[point] == common ? classes[point] : UNKNOWN;
        if (count < MAX_LISTED)
            list[LIST_POINTS + count] = (int)point;
        count++;
    }
    if (count > MAX_LISTED) // Too many, so keep the nearest to the block's centre.
        for (count = 0; count < (int)search.k && nearest.points[count] != UNKNOWN; count++)
            list[LIST_POINTS + count] = nearest.points[count];
    list[LIST_COUNT] = count;
    list[LIST_CLASS] = common;
}

static inline int class_at(global const int *list, global const Place *positions,
                           global const int *classes, uint k, float x, float y) {
    TopK nearest;
    top_k_clear(&nearest, k);
    float threshold = float_infinity();
    for (int i = LIST_POINTS; i < LIST_POINTS + list[LIST_COUNT]; i++) {
        const float distance = squared_distance_from(positions[list[i]], x, y);
        if (distance <= threshold)
            threshold = top_k_insert(&nearest, k, distance, list[i]);
    }
    uchar votes[MAX_K];
    uint count = 0;
    for (; count < k && nearest.points[count] != UNKNOWN; count++)
        votes[count] = (uchar)classes[nearest.points[count]];
    return majority_class(votes, count);
}

static inline KsColour with_opacity(KsColour colour, uint opacity) {
    return (colour & KS_RGBA(255, 255, 255, 0)) | KS_RGBA(0, 0, 0, opacity);
}

// The tint is bright near the points that have a class, and fades where it is only a guess from
// afar.
static inline uint tint_opacity(global const int *list, global const Place *positions, float x,
                                float y, float reach) {
    const float faintest = 50;
    const float brightest = 175;
    float nearest = float_infinity();
    for (int i = LIST_POINTS; i < LIST_POINTS + list[LIST_COUNT]; i++) {
        const Place point = positions[list[i]];
        nearest = min(nearest, (point.x - x) * (point.x - x) + (point.y - y) * (point.y - y));
    }
    return (uint)(faintest + (brightest - faintest) / (1 + nearest / (reach * reach)));
}

kernel void draw_regions(global KsColour *canvas, KsTexels texels, global const int *lists,
                         global const Place *positions, global const int *classes, Regions regions,
                         uint k) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const uint block = row / REGION_BLOCK * (round_up(texels.width, REGION_BLOCK) / REGION_BLOCK) +
                       column / REGION_BLOCK;
    global const int *list = lists + block * SHORTLIST_SIZE;
    const float x =
        texel_coordinate(regions.left, texels.left, (float)column + 0.5F, texels, regions);
    const float y = texel_coordinate(regions.top, texels.top, (float)row + 0.5F, texels, regions);
    const int class_id = list[LIST_CLASS] != UNKNOWN ? list[LIST_CLASS]
                                                     : class_at(list, positions, classes, k, x, y);
    const float reach =
        regions.cell * (float)(max(texels.width, texels.height) * texels.stride) / 40;
    canvas[texels.first + row * texels.width + column] =
        with_opacity(colour_of_class(class_id), tint_opacity(list, positions, x, y, reach));
}

static inline KsMark mark_between(Place from, Place to, float thickness, KsColour colour) {
    const KsMark mark = {from.x, from.y, to.x, to.y, thickness, colour};
    return mark;
}

// Draws a line from every `stride`-th query to each neighbour that it waits on. A mark that is not
// needed becomes an empty rectangle.
kernel void draw_links(global KsMark *canvas, uint first, global const Place *positions,
                       global const int *classes, global const int *neighbours,
                       global const uint *queries, Search search, uint stride, uint opacity) {
    const uint link = get_global_id(0);
    const uint query = link / search.k * stride;
    if (query >= search.count)
        return;
    const uint point = queries[query];
    const int other = neighbours[query * search.k + link % search.k];
    const bool waits = classes[point] == UNKNOWN && classes[other] == UNKNOWN;
    canvas[first + link] = mark_between(positions[point], positions[waits ? other : (int)point],
                                        waits ? 1.4F : 0, KS_RGBA(150, 158, 180, opacity));
}

// Writes two marks for every `stride`-th point: a rim and a dot, with all the rims first. Labelled
// points have a white rim, and newly classified ones are enlarged.
kernel void draw_points(global KsMark *canvas, uint first, global const Place *positions,
                        global const int *classes, global const int *rounds, uint count,
                        uint stride, int round, uint first_flashing, float size,
                        float labelled_size) {
    if (get_global_id(0) >= count)
        return;
    const uint point = (uint)get_global_id(0) * stride;
    const Place position = positions[point];
    const bool is_labelled = rounds[point] == 0;
    const float flash = rounds[point] > 0 && point >= first_flashing
                            ? max(0.0F, 1 - (float)(round - rounds[point]) / FLASH_ROUNDS)
                            : 0;
    const float width = is_labelled ? labelled_size : size * (rounds[point] < 0 ? 0.7F : 1 + flash);
    const KsColour rim = KS_RGBA(255, 255, 255, is_labelled ? 255 : 255 * flash);
    canvas[first + get_global_id(0)] =
        mark_between(position, position, is_labelled || flash > 0 ? 1.35F * width : 0, rim);
    canvas[first + count + get_global_id(0)] =
        mark_between(position, position, width, colour_of_class(classes[point]));
}

// Finds the point nearest to (x, y) within `radius`. Closeness and index share a word, so that one
// atomic_max() does it.
kernel void pick(global Picked *picked, global const Place *positions, uint count, float x, float y,
                 float radius) {
    const uint point = get_global_id(0);
    if (point >= count)
        return;
    const float fraction = hypot(positions[point].x - x, positions[point].y - y) / radius;
    if (fraction < 1)
        atomic_max(&picked->closeness, (uint)(2000 - 1999 * fraction) << PICKED_BITS | point);
}

kernel void describe(global Picked *picked, global const int *classes, global const int *rounds,
                     global const int *neighbours, global const uint *orders, Search search) {
    const uint point = picked->closeness % (1U << PICKED_BITS);
    const uint query = orders[point] - 1;
    picked->class_id = classes[point];
    picked->round = rounds[point];
    for (uint i = 0; query < search.count && i < search.k; i++)
        picked->waits_on += classes[neighbours[query * search.k + i]] == UNKNOWN;
}

// Draws a line to each of a point's neighbours, in white if that one is still waiting, and then the
// point itself.
kernel void draw_neighbours(global KsMark *canvas, uint first, global const Place *positions,
                            global const int *classes, global const int *neighbours,
                            global const uint *orders, Search search, uint point) {
    const uint i = get_global_id(0);
    if (i > search.k)
        return;
    const uint query = orders[point] - 1;
    const int other =
        i < search.k && query < search.count ? neighbours[query * search.k + i] : (int)point;
    const bool is_white = classes[other] == UNKNOWN || i == search.k;
    canvas[first + i] =
        mark_between(positions[point], positions[other], i < search.k ? 4 : 14,
                     is_white ? KS_RGBA(255, 255, 255, 255) : colour_of_class(classes[other]));
}
