// The drawing kernels that need the tree: its cells, and colour by density.
//
// A picture may be drawn in the middle of a slow step, when the tree is half built. So these
// kernels trust no index in it, and their loops are bounded.
#include "real.h"

#include "nbody/cell.h"
#include "nbody/colour_map.h"
#include "nbody/morton.h"

enum { STACK_CELLS = 256, MAX_VISITS = 1 << 15 };

// Without a body to follow, cells are shown down to this part of all the bodies.
enum { SMALLEST_SHOWN = 4096 };

kernel void clear_vertices(global KsVertex *canvas, uint first, uint count) {
    const KsVertex nothing = {0, 0, 0, 0, 0, 0, 0};
    if (get_global_id(0) < count)
        canvas[first + get_global_id(0)] = nothing;
}

typedef struct {
    real root[3], eye[3]; // The centres of the root and of the view.
    uint outlines, dots;  // How many have been drawn.
} Drawing;

// Returns the lowest corner of a cell's cube along an axis, relative to the centre of the view.
static inline real corner_of(const Drawing *drawing, real inside, real side, uint axis) {
    return floor((inside - drawing->root[axis]) / side) * side +
           (drawing->root[axis] - drawing->eye[axis]);
}

static inline bool is_cut_by_plane(const Drawing *drawing, Cell cell) {
    const real side = side_at_level(cell.level);
    const real low = corner_of(drawing, cell.multipole.centre.z, side, 2);
    return side == 0 || (low <= 0 && low + side > 0);
}

// Draws the square in which a cell meets the plane, a little inside it so that neighbours stay
// apart.
static inline void draw_outline(global KsVertex *canvas, CellView view, Drawing *drawing, Cell cell,
                                Rgb light, float thickness) {
    const float side = side_at_level(cell.level);
    if (side == 0 || side > view.max_side || drawing->outlines == MAX_OUTLINES ||
        !is_cut_by_plane(drawing, cell))
        return;
    const float left = (float)corner_of(drawing, cell.multipole.centre.x, side, 0);
    const float front = (float)corner_of(drawing, cell.multipole.centre.y, side, 1);
    const float inset = view.followed ? 0.03F : 0;
    global KsVertex *corners = &canvas[view.first_outline + OUTLINE_VERTICES * drawing->outlines++];
    for (uint i = 0; i + 1 < OUTLINE_VERTICES; i++) {
        const KsVertex corner = {left + side * (i == 1 || i == 2 ? 1 - inset : inset),
                                 front + side * (i == 2 || i == 3 ? 1 - inset : inset),
                                 0,
                                 thickness,
                                 light.red,
                                 light.green,
                                 light.blue};
        corners[i] = corner;
    }
}

static inline void draw_dot(global KsVertex *canvas, CellView view, Drawing *drawing, Real4 at,
                            Rgb colour, float size) {
    const float light = 5e-6F * size * size;
    const KsVertex dot = {(float)(at.x - drawing->eye[0]),
                          (float)(at.y - drawing->eye[1]),
                          (float)(at.z - drawing->eye[2]),
                          size,
                          light * colour.red,
                          light * colour.green,
                          light * colour.blue};
    if (drawing->dots < MAX_DOTS)
        canvas[view.first_dot + drawing->dots++] = dot;
}

// Finds the followed body's place among the sorted ones.
kernel void find_followed(global uint *place, global const uint *order, CellView view, Tree tree) {
    const uint i = get_global_id(0);
    if (i < tree.bodies && order[i] + 1 == max(view.followed, 1U))
        *place = i;
}

// One thread walks the tree as barnes_hut.cl does for the followed body, or without one, down to
// small cells. It outlines the cells that meet the horizontal plane through the centre of the view,
// and puts a dot at the centre of mass of every cell that is taken whole.
kernel void draw_cells(global KsVertex *canvas, CellView view, global const Cell *cells,
                       global const Wide *root, global const Wide *position,
                       global const uint *followed_place, Tree tree) {
    const Rgb plain = {0.1F, 0.5F, 0.45F}, whole = {0.15F, 1.5F, 0.9F}, opened = {6, 4.2F, 0.6F};
    Drawing drawing = {{0}};
    for (uint axis = 0; axis < 3; axis++) {
        drawing.root[axis] = narrow(root[axis]);
        drawing.eye[axis] =
            narrow(view.followed ? position[3 * (view.followed - 1) + axis] : view.centre[axis]);
    }
    const Real4 eye = {drawing.eye[0], drawing.eye[1], drawing.eye[2], 0};
    const Rgb white = {40, 40, 40};
    if (view.followed)
        draw_dot(canvas, view, &drawing, eye, white, 8);
    uint stack[STACK_CELLS];
    uint depth = 0;
    stack[depth++] = 0;
    for (uint visits = 0; depth > 0 && visits < MAX_VISITS; visits++) {
        const Cell cell = cells[min(stack[--depth], tree.max_cells - 1)];
        const Real4 centre = cell.multipole.centre;
        const bool is_whole =
            !view.followed
                ? cell.count <= tree.bodies / SMALLEST_SHOWN || !is_cut_by_plane(&drawing, cell)
                : *followed_place - cell.first >= cell.count &&
                      is_far_enough(cell.multipole, tree_law(tree, tree.law),
                                    centre.x - drawing.eye[0], centre.y - drawing.eye[1],
                                    centre.z - drawing.eye[2]);
        if (!is_whole && cell.children != 0) {
            for (uint child = 0; child < child_count(cell.children) && depth < STACK_CELLS; child++)
                stack[depth++] = first_child(cell.children) + child;
        } else if (!view.followed) {
            draw_outline(canvas, view, &drawing, cell, plain, 1.2F);
        } else if (is_whole) {
            draw_outline(canvas, view, &drawing, cell, whole, 1.4F);
            draw_dot(canvas, view, &drawing, centre, whole,
                     2.5F + 12 * cbrt((float)cell.count / (float)tree.bodies));
        } else {
            draw_outline(canvas, view, &drawing, cell, opened, 1.8F);
        }
    }
}

enum { CANDIDATES = 32, NEIGHBOURS = 6 };

// Returns the squared distance to a body's sixth nearest neighbour. Only those near it in the
// sorted order are tried, which have most of the nearest.
static inline float neighbour_distance_squared(global const Real4 *sorted, uint place, uint bodies,
                                               real inverse_spacing) {
    const Real4 body = sorted[place];
    const uint end = min(max(place, (uint)CANDIDATES / 2) + CANDIDATES / 2 + 1, bodies);
    float nearest[NEIGHBOURS + 1]; // In order, from the body itself.
#pragma unroll
    for (uint k = 0; k <= NEIGHBOURS; k++)
        nearest[k] = 1e12F;
    for (uint i = end - min(end, CANDIDATES + 1U); i < end; i++) {
        const Real4 other = sorted[i];
        const float dx = (float)((other.x - body.x) * inverse_spacing);
        const float dy = (float)((other.y - body.y) * inverse_spacing);
        const float dz = (float)((other.z - body.z) * inverse_spacing);
        float distance_squared = dx * dx + dy * dy + dz * dz;
#pragma unroll
        for (uint k = 0; k <= NEIGHBOURS; k++) {
            const float further = max(nearest[k], distance_squared);
            nearest[k] = min(nearest[k], distance_squared);
            distance_squared = further;
        }
    }
    return nearest[NEIGHBOURS];
}

// Densities are in powers of ten above the mean. The dimmings are in halvings of the light for each
// power of ten away from a filament's density. All were chosen by eye.
#define MIN_DECADES (-1.0F)
#define BLUE_DECADES 0.9F
#define FILAMENT_DECADES 1.2F
#define GOLD_DECADES 2.7F
#define MAX_DECADES 4.0F
#define FILAMENT_LIGHT 6.5F
#define VOID_DIMMING 2.6F
#define CLUSTER_DIMMING 1.1F
#define UNIT_BALL_VOLUME 4.19F

// Colours the bodies' vertices by the logarithm of the density of bodies round them. Body for body,
// filaments are the brightest, so that neither the voids in front of them nor the glare of clusters
// hides them. `inverse_spacing` is that of bodies at the mean density.
kernel void colour_by_density(global KsVertex *canvas, uint first, global const Real4 *sorted,
                              global const uint *order, uint bodies, Factor inverse_spacing,
                              float light) {
    const uint place = get_global_id(0);
    if (place >= bodies)
        return;
    const float squared =
        neighbour_distance_squared(sorted, place, bodies, narrow(inverse_spacing.value));
    const float volume = UNIT_BALL_VOLUME * squared * sqrt(squared);
    const float decades = clamp(log10(NEIGHBOURS / (volume + 1e-9F)), MIN_DECADES, MAX_DECADES);
    const Rgb colour = colour_map((decades - BLUE_DECADES) / (GOLD_DECADES - BLUE_DECADES));
    const float excess = decades - FILAMENT_DECADES;
    const float brightness = FILAMENT_LIGHT * light *
                             exp2(excess < 0 ? VOID_DIMMING * excess : -CLUSTER_DIMMING * excess);
    global KsVertex *vertex = &canvas[first + min(order[place], bodies - 1)];
    vertex->size = max(vertex->size, 1.3F);
    vertex->red = brightness * colour.red;
    vertex->green = brightness * colour.green;
    vertex->blue = brightness * colour.blue;
}

// Takes the expansion of the universe out of some vertices.
kernel void shrink_vertices(global KsVertex *canvas, uint first, uint count, float factor) {
    if (get_global_id(0) >= count)
        return;
    global KsVertex *vertex = &canvas[first + get_global_id(0)];
    vertex->x *= factor;
    vertex->y *= factor;
    vertex->z *= factor;
}
