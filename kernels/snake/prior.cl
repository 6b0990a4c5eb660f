// Stores the shape prior where the search's kernels find it, and computes its cost for the whole
// polygon. prior.h explains the prior.
#include "snake/prior.h"

kernel void set_prior(global Regions *regions, Prior prior) {
    regions->prior = prior;
}

// Runs in a single thread. The search needs only changes of the cost, so this is just for display.
kernel void measure_prior(global Outcome *outcome, global const Node *polygon,
                          global const Regions *regions) {
    const int nodes = regions->snake.nodes;
    long cost = 0;
    for (int i = 0; i < nodes; i++)
        cost += edge_prior(polygon[i], polygon[next_node(i, nodes)], regions->prior);
    outcome->prior_cost = cost;
}
