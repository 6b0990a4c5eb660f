// What the window shows: the decision regions, the links that points wait on, and the points.
#include "knn/nearest.h"

enum { FLASH_ROUNDS = 10 };

// To a place in the picture's plane, from a point that may lie off it.
static inline float distance_from(Place place, float x, float y) {
    return (place.x - x) * (place.x - x) + (place.y - y) * (place.y - y) + place.off_plane;
}

static inline float along(float first, uint first_cell, float texel, KsTexels texels,
                          Regions regions) {
    return first + regions.cell * ((float)first_cell + texel * (float)texels.stride);
}

static inline bool votes(int its_class, uint turn, Search search) {
    return its_class != UNKNOWN && (search.is_incremental || turn == 0);
}

// A block's list holds how many points could be among the nearest anywhere in it, the class that
// they all have or UNKNOWN, and then those points.
enum { LIST_COUNT, LIST_CLASS, LIST_POINTS, MOST_LISTED = SHORTLIST - LIST_POINTS };

kernel void find_shortlists(global int *lists, KsTexels texels, global const Place *places,
                            global const int *classes, global const uint *turns, Regions regions,
                            Search search) {
    const uint across = rounded_up(texels.width, BLOCK) / BLOCK;
    if (get_global_id(0) >= across || get_global_id(1) * BLOCK >= texels.height)
        return;
    const float x =
        along(regions.left, texels.left, ((float)get_global_id(0) + 0.5F) * BLOCK, texels, regions);
    const float y =
        along(regions.top, texels.top, ((float)get_global_id(1) + 0.5F) * BLOCK, texels, regions);
    Nearest nearest;
    forget_all(&nearest, search.k);
    float limit = endless();
    for (uint point = 0; point < search.points; point += regions.skip) {
        const float distance = distance_from(places[point], x, y);
        if (distance < limit && votes(classes[point], turns[point], search))
            limit = offer(&nearest, search.k, distance, (int)point);
    }
    const float diagonal = 1.42F * BLOCK * regions.cell * (float)texels.stride;
    const float reach = (sqrt(limit) + diagonal) * (sqrt(limit) + diagonal);
    global int *list = lists + (get_global_id(1) * across + get_global_id(0)) * SHORTLIST;
    int count = 0;
    int common = UNKNOWN;
    for (uint point = 0; point < search.points; point += regions.skip) {
        if (distance_from(places[point], x, y) > reach ||
            !votes(classes[point], turns[point], search))
            continue;
        common = count == 0 || classes[point] == common ? classes[point] : UNKNOWN;
        if (count < MOST_LISTED)
            list[LIST_POINTS + count] = (int)point;
        count++;
    }
    if (count > MOST_LISTED) // Too many. The nearest to its middle will have to do.
        for (count = 0; count < (int)search.k && nearest.points[count] != UNKNOWN; count++)
            list[LIST_POINTS + count] = nearest.points[count];
    list[LIST_COUNT] = count;
    list[LIST_CLASS] = common;
}

static inline int class_at(global const int *list, global const Place *places,
                           global const int *classes, uint k, float x, float y) {
    Nearest nearest;
    forget_all(&nearest, k);
    float limit = endless();
    for (int i = LIST_POINTS; i < LIST_POINTS + list[LIST_COUNT]; i++) {
        const float distance = distance_from(places[list[i]], x, y);
        if (distance <= limit)
            limit = offer(&nearest, k, distance, list[i]);
    }
    uchar ballots[MOST_K];
    uint count = 0;
    for (; count < k && nearest.points[count] != UNKNOWN; count++)
        ballots[count] = (uchar)classes[nearest.points[count]];
    return winner_of(ballots, count);
}

static inline KsColour with_opacity(KsColour colour, uint opacity) {
    return (colour & KS_RGBA(255, 255, 255, 0)) | KS_RGBA(0, 0, 0, opacity);
}

kernel void draw_regions(global KsColour *canvas, KsTexels texels, global const int *lists,
                         global const Place *places, global const int *classes, Regions regions,
                         uint k) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (column >= texels.width || row >= texels.height)
        return;
    const uint block = row / BLOCK * (rounded_up(texels.width, BLOCK) / BLOCK) + column / BLOCK;
    global const int *list = lists + block * SHORTLIST;
    const float x = along(regions.left, texels.left, (float)column + 0.5F, texels, regions);
    const float y = along(regions.top, texels.top, (float)row + 0.5F, texels, regions);
    const int found =
        list[LIST_CLASS] != UNKNOWN ? list[LIST_CLASS] : class_at(list, places, classes, k, x, y);
    canvas[texels.first + row * texels.width + column] = with_opacity(colour_of_class(found), 56);
}

static inline KsMark mark_between(Place from, Place to, float thickness, KsColour colour) {
    const KsMark mark = {from.x, from.y, to.x, to.y, thickness, colour};
    return mark;
}

// For every `skip`th query. A mark that is not wanted is an empty rectangle.
kernel void draw_links(global KsMark *canvas, uint first, global const Place *places,
                       global const int *classes, global const int *neighbours,
                       global const uint *queries, Search search, uint skip, uint opacity) {
    const uint link = get_global_id(0);
    const uint query = link / search.k * skip;
    if (query >= search.count)
        return;
    const uint point = queries[query];
    const int other = neighbours[query * search.k + link % search.k];
    const bool waits = classes[point] == UNKNOWN && classes[other] == UNKNOWN;
    canvas[first + link] = mark_between(places[point], places[waits ? other : (int)point],
                                        waits ? 1.4F : 0, KS_RGBA(150, 158, 180, opacity));
}

// Two marks for every `skip`th point, all the rims first. Those that came with a class have a white
// rim, and those just settled are swollen.
kernel void draw_points(global KsMark *canvas, uint first, global const Place *places,
                        global const int *classes, global const int *rounds, uint count, uint skip,
                        int round, uint first_swollen, float size, float given_size) {
    if (get_global_id(0) >= count)
        return;
    const uint point = (uint)get_global_id(0) * skip;
    const Place place = places[point];
    const bool is_given = rounds[point] == 0;
    const float flash = rounds[point] > 0 && point >= first_swollen
                            ? max(0.0F, 1 - (float)(round - rounds[point]) / FLASH_ROUNDS)
                            : 0;
    const float width = is_given ? given_size : size * (rounds[point] < 0 ? 0.7F : 1 + flash);
    const KsColour rim = KS_RGBA(255, 255, 255, is_given ? 255 : 255 * flash);
    canvas[first + get_global_id(0)] =
        mark_between(place, place, is_given || flash > 0 ? 1.35F * width : 0, rim);
    canvas[first + count + get_global_id(0)] =
        mark_between(place, place, width, colour_of_class(classes[point]));
}

kernel void pick(global Picked *picked, global const Place *places, uint count, float x, float y,
                 float reach) {
    const uint point = get_global_id(0);
    if (point >= count)
        return;
    const float share = hypot(places[point].x - x, places[point].y - y) / reach;
    if (share < 1)
        atomic_max(&picked->closeness, (uint)(2000 - 1999 * share) << PICKED_BITS | point);
}

kernel void describe(global Picked *picked, global const int *classes, global const int *rounds,
                     global const int *neighbours, global const uint *turns, Search search) {
    const uint point = picked->closeness % (1U << PICKED_BITS);
    const uint query = turns[point] - 1;
    picked->its_class = classes[point];
    picked->round = rounds[point];
    for (uint i = 0; query < search.count && i < search.k; i++)
        picked->waits_on += classes[neighbours[query * search.k + i]] == UNKNOWN;
}

// A line to each neighbour, in white where it still waits, and then the point itself.
kernel void draw_neighbours(global KsMark *canvas, uint first, global const Place *places,
                            global const int *classes, global const int *neighbours,
                            global const uint *turns, Search search, uint point) {
    const uint i = get_global_id(0);
    if (i > search.k)
        return;
    const uint query = turns[point] - 1;
    const int other =
        i < search.k && query < search.count ? neighbours[query * search.k + i] : (int)point;
    const bool is_white = classes[other] == UNKNOWN || i == search.k;
    canvas[first + i] =
        mark_between(places[point], places[other], i < search.k ? 4 : 14,
                     is_white ? KS_RGBA(255, 255, 255, 255) : colour_of_class(classes[other]));
}
