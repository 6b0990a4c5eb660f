#include "simt/graph.h"

#include <string.h>

Graph *graph_new(uint32_t count) {
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){count, {g_new(GArray *, count), g_new(GArray *, count)}};
    for (int direction = FORWARDS; direction <= BACKWARDS; direction++)
        for (uint32_t node = 0; node < count; node++)
            graph->neighbours[direction][node] = g_array_new(FALSE, FALSE, sizeof node);
    return graph;
}

void graph_free(Graph *graph) {
    for (int direction = FORWARDS; direction <= BACKWARDS; direction++) {
        for (uint32_t node = 0; node < graph->count; node++)
            g_array_unref(graph->neighbours[direction][node]);
        g_free(graph->neighbours[direction]);
    }
    g_free(graph);
}

void graph_add_edge(Graph *graph, uint32_t from, uint32_t to) {
    g_array_append_val(graph->neighbours[FORWARDS][from], to);
    g_array_append_val(graph->neighbours[BACKWARDS][to], from);
}

// A depth-first search, with a stack of its own in place of recursion.
static GArray *reverse_postorder(const Graph *graph, uint32_t root, Direction direction) {
    g_autofree uint32_t *stack = g_new(uint32_t, graph->count);
    g_autofree uint32_t *edges_tried = g_new0(uint32_t, graph->count);
    g_autofree bool *is_seen = g_new0(bool, graph->count);
    g_autofree uint32_t *finished = g_new(uint32_t, graph->count); // Filled from the end.
    uint32_t first = graph->count;
    uint32_t depth = 0;
    stack[depth++] = root;
    is_seen[root] = true;
    while (depth > 0) {
        const uint32_t node = stack[depth - 1];
        const GArray *neighbours = graph->neighbours[direction][node];
        if (edges_tried[node] == neighbours->len) {
            finished[--first] = stack[--depth];
            continue;
        }
        const uint32_t next = g_array_index(neighbours, uint32_t, edges_tried[node]++);
        if (!is_seen[next])
            stack[depth++] = next;
        is_seen[next] = true;
    }
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof root), finished + first,
                               graph->count - first);
}

static uint32_t common_dominator(const Search *search, uint32_t a, uint32_t b) {
    while (a != b) {
        if (search->rank[a] > search->rank[b])
            a = search->dominator[a];
        else
            b = search->dominator[b];
    }
    return a;
}

// A node's nearest dominator is the nearest one that its predecessors have in common. Repeating
// that until nothing changes is the method of Cooper, Harvey and Kennedy.
static void find_dominators(Search *search, const Graph *graph, uint32_t root,
                            Direction direction) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (unsigned i = 1; i < search->order->len; i++) {
            const uint32_t node = g_array_index(search->order, uint32_t, i);
            const GArray *predecessors = graph->neighbours[!direction][node];
            uint32_t nearest = NO_NODE;
            for (unsigned j = 0; j < predecessors->len; j++) {
                const uint32_t other = g_array_index(predecessors, uint32_t, j);
                if (other == root || search->dominator[other] != NO_NODE)
                    nearest = nearest == NO_NODE ? other : common_dominator(search, nearest, other);
            }
            has_changed |= search->dominator[node] != nearest;
            search->dominator[node] = nearest;
        }
    }
}

Search *graph_search(const Graph *graph, uint32_t root, Direction direction) {
    Search *search = g_new(Search, 1);
    *search = (Search){reverse_postorder(graph, root, direction), g_new(uint32_t, graph->count),
                       g_new(uint32_t, graph->count)};
    for (uint32_t node = 0; node < graph->count; node++)
        search->rank[node] = search->dominator[node] = NO_NODE;
    for (uint32_t i = 0; i < search->order->len; i++)
        search->rank[g_array_index(search->order, uint32_t, i)] = i;
    find_dominators(search, graph, root, direction);
    return search;
}

void search_free(Search *search) {
    g_array_unref(search->order);
    g_free(search->rank);
    g_free(search->dominator);
    g_free(search);
}

bool search_dominates(const Search *search, uint32_t a, uint32_t b) {
    while (b != NO_NODE && search->rank[b] > search->rank[a])
        b = search->dominator[b];
    return a == b;
}
