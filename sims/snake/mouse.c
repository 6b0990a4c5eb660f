// Handles drags with the left button. A drag that begins on a node moves it, and any other draws a
// box.
#include <math.h>
#include <string.h>

#include "snake/snake.h"

enum { MAX_HALVINGS = 8 };

KsBox snake_dragged_box(const KsRun *run, const KsStroke *stroke) {
    if (ks_is_click(stroke))
        return (KsBox){0};
    return ks_box_between(stroke->origin, (KsPoint){stroke->to_x, stroke->to_y},
                          stroke->shifted ? snake_whole_image(run) : snake_bounds(run));
}

// Moves the dragged node to the mouse, or as far towards it as it can go without making the polygon
// cross itself. The stride grows to match, so that the search can bring the node back.
static void drag_node(KsRun *run, Progress *progress, KsPoint to) {
    const Polygon polygon = snake_read_polygon(run);
    if (polygon.count < progress->dragged_node)
        return;
    const KsBox roi = snake_roi(run);
    Node *nodes = memcpy(ks_write(run, &snake_polygon), polygon.nodes, MAX_NODES * sizeof(Node));
    const int index = (int)progress->dragged_node - 1;
    Node *node = &nodes[index];
    const Node from = *node;
    to = (KsPoint){fmin(fmax(to.x, roi.x), roi.x + roi.width),
                   fmin(fmax(to.y, roi.y), roi.y + roi.height)};
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        const double fraction = ldexp(1, -halvings);
        *node = (Node){from.x + (int32_t)lround(fraction * (to.x - from.x)),
                       from.y + (int32_t)lround(fraction * (to.y - from.y))};
        if (snake_move_is_valid((Polygon){nodes, polygon.count}, index))
            break;
        *node = from;
    }
    const Node a = nodes[previous_node(index, polygon.count)];
    const Node b = nodes[next_node(index, polygon.count)];
    const double offset = hypot(node->x - (a.x + b.x) / 2.0, node->y - (a.y + b.y) / 2.0);
    while (8 * (double)progress->stride < offset)
        progress->stride *= 2;
    progress->phase = MOVING;
}

void snake_drag(KsRun *run, const KsStroke *stroke) {
    Progress *progress = ks_host(run, &snake_progress);
    if (stroke->begins) {
        const int node =
            snake_nearest_node(snake_read_polygon(run), stroke->origin, stroke->radius);
        progress->dragged_node = stroke->shifted ? 0 : node + 1;
        return;
    }
    if (progress->dragged_node > 0 && !stroke->ends)
        drag_node(run, progress, (KsPoint){stroke->to_x, stroke->to_y});
    const KsBox box = snake_dragged_box(run, stroke);
    if (stroke->ends && progress->dragged_node == 0 && box.width > 0)
        ks_set(run, "%s=%d,%d,%d,%d", stroke->shifted ? "box=none roi" : "box", box.x, box.y,
               box.width, box.height);
    if (stroke->ends)
        progress->dragged_node = 0;
}
