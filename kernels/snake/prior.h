// The shape prior: a term of the criterion that favours an ellipse in the user's box.
//
// Let r be a point's distance from the centre of the box, in units that make it 1 at the middle of
// each side. A pixel inside the polygon costs weight * (r^2 - R^2), where R is the ellipse's
// radius. So the polygon gains by holding the ellipse, and pays for whatever it holds beyond.
//
// The cost is a polynomial, so its integral over the polygon has a closed form, with one term for
// each edge. Unlike the tallies of sums.h, it needs no look-ups.
#ifndef SNAKE_PRIOR_H
#define SNAKE_PRIOR_H

#include "snake/geometry.h"

// `snake` points at the buffer "regions", of which a Snake is the first part.
static inline Prior prior_of(global const Snake *snake) {
    return ((global const Regions *)snake)->prior;
}

// Returns a node's offset from the centre of the box, out of PRIOR_UNIT at the box's sides.
static inline Node box_coordinates(Node node, KsBox box) {
    const Node offset = {(2 * (node.x - box.x) - box.width) * PRIOR_UNIT / box.width,
                         (2 * (node.y - box.y) - box.height) * PRIOR_UNIT / box.height};
    return offset;
}

// Returns the cost of the triangle between an edge and the box's centre, in units of ONE_NAT. Its
// sign follows the edge's direction, so over all edges, the parts outside the polygon cancel.
static long edge_prior(Node from, Node to, Prior prior) {
    const Node a = box_coordinates(from, prior.box);
    const Node b = box_coordinates(to, prior.box);
    const long twice_area = (long)a.x * b.y - (long)a.y * b.x;
    // Six times the mean of r^2 over the triangle.
    const long squares =
        (long)a.x * (a.x + b.x) + (long)b.x * b.x + (long)a.y * (a.y + b.y) + (long)b.y * b.y;
    const long integral = twice_area * (squares - 6L * PRIOR_RADIUS * PRIOR_RADIUS);
    const long cost =
        (long)mul_hi((ulong)(integral < 0 ? -integral : integral), (ulong)prior.scale);
    return integral < 0 ? -cost : cost;
}

// Returns how much the prior's cost rises when `chain` replaces the one that ran through `old_via`.
static inline long prior_change(Chain chain, Node old_via, Prior prior) {
    if (prior.scale == 0)
        return 0;
    return edge_prior(chain.from, chain.via, prior) + edge_prior(chain.via, chain.to, prior) -
           edge_prior(chain.from, old_via, prior) - edge_prior(old_via, chain.to, prior);
}

#endif
