// A directed graph of numbered nodes, with the two algorithms that control flow needs.
#ifndef SIMT_GRAPH_H
#define SIMT_GRAPH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

typedef enum { FORWARDS, BACKWARDS } Direction;

typedef struct {
    uint32_t count;
    GArray **neighbours[2]; // By Direction and node: its successors, or its predecessors.
} Graph;

Graph *graph_new(uint32_t count);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

void graph_add_edge(Graph *graph, uint32_t from, uint32_t to);

// What a search from one node, the root, has found.
typedef struct {
    // The nodes that the root leads to, in reverse postorder. In that order every edge leads
    // onwards, unless it closes a loop.
    GArray *order;
    uint32_t *rank; // Each node's index in `order`, or NO_NODE.

    // A node dominates another if every path from the root to the other goes through it. This has
    // each node's nearest dominator, or NO_NODE for the root and for nodes that it does not lead
    // to.
    uint32_t *dominator;
} Search;

Search *graph_search(const Graph *graph, uint32_t root, Direction direction);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

// Whether `a` dominates `b`. A node dominates itself.
bool search_dominates(const Search *search, uint32_t a, uint32_t b);

#endif
