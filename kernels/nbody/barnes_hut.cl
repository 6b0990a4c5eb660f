// Gravity from a tree, as Barnes and Hut (1986) have it: a thread for each body, which starts at
// the root. A cell that is far enough away pulls as a whole. Any other is opened, and its children
// are looked at in turn. So a body meets about log N cells in place of N bodies.
#include "real.h"

#include "nbody/cell.h"

// The paper recurses, which a kernel cannot, so the cells still to visit are kept on a stack. If
// that is full, a cell is summed body by body as a leaf is.
enum { STACK_CELLS = 160 };

static inline Real4 field_at_body(uint place, global const Real4 *sorted, global const Cell *cells,
                                  ForceLaw law) {
    const Real4 body = sorted[place];
    Real4 sum = {0, 0, 0, 0};
    uint stack[STACK_CELLS];
    uint depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        const Cell cell = cells[stack[--depth]];
        const Real4 centre = cell.multipole.centre;
        const bool holds_body = place >= cell.first && place < cell.first + cell.count;
        if (!holds_body && is_far_enough(cell.multipole, law, centre.x - body.x, centre.y - body.y,
                                         centre.z - body.z)) {
            sum = add_cell(sum, law, body, cell.multipole);
        } else if (cell.children != 0 && depth + child_count(cell.children) <= STACK_CELLS) {
            for (uint child = 0; child < child_count(cell.children); child++)
                stack[depth++] = first_child(cell.children) + child;
        } else {
            for (uint other = cell.first; other < cell.first + cell.count; other++)
                if (other != place)
                    sum = add_interaction(sum, law, body, sorted[other], false);
        }
    }
    return sum;
}

// The threads of a warp have neighbouring bodies, so they mostly open the same cells.
kernel void walk_plain(global Wide *field, global const uint *order, global const Real4 *sorted,
                       global const Cell *cells, Tree tree) {
    const uint place = get_global_id(0);
    if (place >= tree.bodies)
        return;
    store_field(field, order[place],
                tree.law == LAW_NEWTON
                    ? field_at_body(place, sorted, cells, tree_law(tree, LAW_NEWTON))
                    : field_at_body(place, sorted, cells, tree_law(tree, LAW_EXPONENTIAL)));
}
