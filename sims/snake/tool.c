// The left button. It pulls a node, or anywhere else it draws a box.
#include <math.h>
#include <string.h>

#include "snake/snake.h"

enum { MOST_RETREATS = 8 };

KsBox snake_dragged_box(const KsRun *run, const KsStroke *stroke) {
    if (ks_is_click(stroke))
        return (KsBox){0};
    return ks_box_between(stroke->origin, (KsPoint){stroke->to_x, stroke->to_y},
                          stroke->shifted ? snake_whole_image(run) : snake_roi(run));
}

// The node goes to the mouse, or as far that way as it can without a crossing. The stride grows to
// match, so that it has a way back.
static void pull(KsRun *run, Progress *progress, KsPoint to) {
    const Polygon polygon = snake_read_polygon(run);
    if (polygon.count < progress->held)
        return;
    const KsBox roi = snake_roi(run);
    Node *nodes = memcpy(ks_write(run, &snake_polygon), polygon.nodes, MOST_NODES * sizeof(Node));
    const int held = (int)progress->held - 1;
    Node *node = &nodes[held];
    const Node from = *node;
    to = (KsPoint){fmin(fmax(to.x, roi.x), roi.x + roi.width),
                   fmin(fmax(to.y, roi.y), roi.y + roi.height)};
    for (int retreat = 0; retreat < MOST_RETREATS; retreat++) {
        const double share = ldexp(1, -retreat);
        *node = (Node){from.x + (int32_t)lround(share * (to.x - from.x)),
                       from.y + (int32_t)lround(share * (to.y - from.y))};
        if (snake_is_still_sound((Polygon){nodes, polygon.count}, held))
            break;
        *node = from;
    }
    const Node a = nodes[before(held, polygon.count)];
    const Node b = nodes[after(held, polygon.count)];
    const double out = hypot(node->x - (a.x + b.x) / 2.0, node->y - (a.y + b.y) / 2.0);
    while (8 * (double)progress->stride < out)
        progress->stride *= 2;
    progress->phase = MOVING;
}

void snake_drag(KsRun *run, const KsStroke *stroke) {
    Progress *progress = ks_host(run, &snake_progress);
    if (stroke->begins) {
        const int node =
            snake_nearest_node(snake_read_polygon(run), stroke->origin, stroke->radius);
        progress->held = stroke->shifted ? 0 : node + 1;
        return;
    }
    if (progress->held > 0 && !stroke->ends)
        pull(run, progress, (KsPoint){stroke->to_x, stroke->to_y});
    const KsBox box = snake_dragged_box(run, stroke);
    if (stroke->ends && progress->held == 0 && box.width > 0)
        ks_set(run, "%s=%d,%d,%d,%d", stroke->shifted ? "box=none roi" : "box", box.x, box.y,
               box.width, box.height);
    if (stroke->ends)
        progress->held = 0;
}
