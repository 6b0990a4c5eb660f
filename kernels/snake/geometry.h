// Integer geometry for polygons: where an edge crosses a row of pixels, and whether two edges
// intersect. Host code and kernels both compile this file.
#ifndef SNAKE_GEOMETRY_H
#define SNAKE_GEOMETRY_H

#include "snake/layout.h"

static inline bool nodes_equal(Node a, Node b) {
    return a.x == b.x && a.y == b.y;
}

static inline int next_node(int node, int nodes) {
    return node + 1 < nodes ? node + 1 : 0;
}

static inline int previous_node(int node, int nodes) {
    return node > 0 ? node - 1 : nodes - 1;
}

// Returns the first pixel of row y whose centre is not left of the edge. The edge must cross that
// row.
static inline int32_t cut_column(Node a, Node b, int32_t y) {
    const Node top = a.y < b.y ? a : b;
    const Node bottom = a.y < b.y ? b : a;
    const int64_t height = bottom.y - top.y;
    const int64_t slant = (int64_t)(2 * (y - top.y) + 1) * (bottom.x - top.x);
    return (int32_t)((2 * height * top.x + slant + height - 1) / (2 * height));
}

static inline bool crosses_row(Node a, Node b, int32_t y) {
    return (a.y <= y) != (b.y <= y);
}

// Returns 1 or -1 for the side of the line from a to b that c is on, and 0 if c is on that line.
static inline int orientation(Node a, Node b, Node c) {
    const int64_t cross = (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
    return (cross > 0) - (cross < 0);
}

// Returns whether the edge from b to c runs back along the one from a to b, or either has zero
// length.
static inline bool folds_back(Node a, Node b, Node c) {
    return orientation(a, b, c) == 0 &&
           (int64_t)(b.x - a.x) * (c.x - b.x) + (int64_t)(b.y - a.y) * (c.y - b.y) <= 0;
}

// Returns whether both a and b are less than both c and d.
static inline bool all_below(int32_t a, int32_t b, int32_t c, int32_t d) {
    return (a > b ? a : b) < (c < d ? c : d);
}

// Returns whether edge pq intersects edge rs. Touching counts, except at the node where one edge
// ends and the other begins.
static inline bool edges_intersect(Node p, Node q, Node r, Node s) {
    if (all_below(p.x, q.x, r.x, s.x) || all_below(r.x, s.x, p.x, q.x) ||
        all_below(p.y, q.y, r.y, s.y) || all_below(r.y, s.y, p.y, q.y))
        return false;
    if (nodes_equal(q, r))
        return folds_back(p, q, s);
    if (nodes_equal(s, p))
        return folds_back(r, p, q);
    return orientation(p, q, r) * orientation(p, q, s) <= 0 &&
           orientation(r, s, p) * orientation(r, s, q) <= 0;
}

static inline bool is_single_edge(Chain chain) {
    return nodes_equal(chain.from, chain.via);
}

static inline bool chain_intersects_edge(Chain chain, Node a, Node b) {
    return (!is_single_edge(chain) && edges_intersect(chain.from, chain.via, a, b)) ||
           edges_intersect(chain.via, chain.to, a, b);
}

static inline bool chains_intersect(Chain a, Chain b) {
    return (!is_single_edge(b) && chain_intersects_edge(a, b.from, b.via)) ||
           chain_intersects_edge(a, b.via, b.to);
}

#endif
