#include "device/cuda_graph.h"

#include <string.h>

#include "device/cuda_arguments.h"

enum { MAX_GRAPHS = 32, MIN_GRAPH_LENGTH = 4 };

// What a graph's node does. Only a launch's grid and arguments can be changed later.
typedef struct {
    void *handle; // The kernel, or the memory.
    void *host;
    size_t offset, size;
    CUevent event; // The one to record first, or NULL.
} NodeKey;

typedef struct {
    CUgraphNode node;
    GByteArray *launch; // A launch's present grid and arguments. Otherwise NULL.
} Node;

typedef struct {
    const Driver *api;
    size_t slot, count;
    NodeKey *keys;
    Node *nodes; // NULL, like the next two, until the list comes a second time.
    CUgraph graph;
    CUgraphExec executable; // It stays NULL if the driver has refused the graph.
} Graph;

struct GraphCache {
    const Driver *api;
    CUcontext context;
    GQueue graphs; // The most recently used comes first.
    NodeKey keys[MAX_BATCH_OPERATIONS];
};

static void graph_free(void *data) {
    Graph *graph = data;
    if (graph->executable)
        graph->api->cuGraphExecDestroy(graph->executable);
    if (graph->graph)
        graph->api->cuGraphDestroy(graph->graph);
    for (size_t i = 0; graph->nodes && i < graph->count; i++)
        g_clear_pointer(&graph->nodes[i].launch, g_byte_array_unref);
    g_free(graph->nodes);
    g_free(graph->keys);
    g_free(graph);
}

GraphCache *graph_cache_new(const Driver *api, CUcontext context) {
    GraphCache *cache = g_new0(GraphCache, 1);
    cache->api = api;
    cache->context = context;
    return cache;
}

void graph_cache_clear(GraphCache *cache) {
    g_queue_clear_full(&cache->graphs, graph_free);
}

void graph_cache_free(GraphCache *cache) {
    graph_cache_clear(cache);
    g_free(cache);
}

static CUDA_KERNEL_NODE_PARAMS params_of(const Operation *launch, CudaArguments *arguments) {
    const KsItems *items = &launch->items;
    return (CUDA_KERNEL_NODE_PARAMS){
        launch->kernel->handle, items->groups[0],        items->groups[1],
        items->groups[2],       items->group[0],         items->group[1],
        items->group[2],        arguments->shared_bytes, arguments->values};
}

// Stores `size` bytes at `*offset`, moves that on, and returns whether they differ from the old.
static bool store(GByteArray *bytes, size_t *offset, const void *value, size_t size) {
    const size_t first = *offset;
    *offset += size;
    if (*offset <= bytes->len && memcmp(bytes->data + first, value, size) == 0)
        return false;
    g_byte_array_set_size(bytes, (unsigned)MAX(bytes->len, *offset));
    memcpy(bytes->data + first, value, size);
    return true;
}

// Remembers a launch's grid and arguments, and returns whether they have changed.
static bool store_launch(GByteArray *bytes, const Operation *launch,
                         const CudaArguments *arguments) {
    size_t offset = 0;
    bool has_changed = store(bytes, &offset, &launch->items, sizeof launch->items);
    has_changed |= store(bytes, &offset, &arguments->shared_bytes, sizeof arguments->shared_bytes);
    for (unsigned i = 0; i < launch->kernel->signature->parameters->len; i++)
        has_changed |= store(bytes, &offset, arguments->values[i], arguments->sizes[i]);
    return has_changed;
}

// Adds a node that depends on `previous`, unless that is NULL.
static CUresult add_node(const GraphCache *cache, CUgraph graph, Node *node, CUgraphNode previous,
                         const Operation *operation) {
    const Driver *api = cache->api;
    const size_t dependencies = previous != NULL;
    if (operation->kind == OPERATION_LAUNCH) {
        CudaArguments arguments;
        cuda_arguments_bind(&arguments, operation);
        const CUDA_KERNEL_NODE_PARAMS params = params_of(operation, &arguments);
        node->launch = g_byte_array_new();
        store_launch(node->launch, operation, &arguments);
        return api->cuGraphAddKernelNode(&node->node, graph, &previous, dependencies, &params);
    }
    const CUdeviceptr address = (CUdeviceptr)operation->memory->handle + operation->offset;
    if (operation->kind == OPERATION_CLEAR) {
        const CUDA_MEMSET_NODE_PARAMS params = {
            .dst = address, .elementSize = 1, .width = operation->size, .height = 1};
        return api->cuGraphAddMemsetNode(&node->node, graph, &previous, dependencies, &params,
                                         cache->context);
    }
    const CUDA_MEMCPY3D params = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                                  .srcHost = operation->host,
                                  .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                  .dstDevice = address,
                                  .WidthInBytes = operation->size,
                                  .Height = 1,
                                  .Depth = 1};
    return api->cuGraphAddMemcpyNode(&node->node, graph, &previous, dependencies, &params,
                                     cache->context);
}

static void build(const GraphCache *cache, Graph *graph, const Operation *operations) {
    const Driver *api = cache->api;
    graph->nodes = g_new0(Node, graph->count);
    CUresult result = api->cuGraphCreate(&graph->graph, 0);
    CUgraphNode last = NULL;
    for (size_t i = 0; result == CUDA_SUCCESS && i < graph->count; i++) {
        CUgraphNode previous = last;
        if (graph->keys[i].event)
            result = api->cuGraphAddEventRecordNode(&last, graph->graph, &previous,
                                                    previous != NULL, graph->keys[i].event);
        if (result == CUDA_SUCCESS)
            result = add_node(cache, graph->graph, &graph->nodes[i], last, &operations[i]);
        last = graph->nodes[i].node;
    }
    if (result != CUDA_SUCCESS ||
        api->cuGraphInstantiateWithFlags(&graph->executable, graph->graph, 0) != CUDA_SUCCESS)
        graph->executable = NULL;
}

static void update(Graph *graph, const Operation *operations) {
    for (size_t i = 0; graph->executable && i < graph->count; i++) {
        const Node *node = &graph->nodes[i];
        if (!node->launch)
            continue;
        CudaArguments arguments;
        cuda_arguments_bind(&arguments, &operations[i]);
        if (!store_launch(node->launch, &operations[i], &arguments))
            continue;
        const CUDA_KERNEL_NODE_PARAMS params = params_of(&operations[i], &arguments);
        if (graph->api->cuGraphExecKernelNodeSetParams(graph->executable, node->node, &params) !=
            CUDA_SUCCESS)
            graph->api->cuGraphExecDestroy(g_steal_pointer(&graph->executable));
    }
}

// Removes the graph with the cache's `keys` from the list, and returns it. Or NULL.
static Graph *take_match(GraphCache *cache, size_t slot, size_t count) {
    for (GList *link = cache->graphs.head; link; link = link->next) {
        Graph *graph = link->data;
        if (graph->slot == slot && graph->count == count &&
            memcmp(graph->keys, cache->keys, count * sizeof(NodeKey)) == 0) {
            g_queue_delete_link(&cache->graphs, link);
            return graph;
        }
    }
    return NULL;
}

CUgraphExec graph_cache_find(GraphCache *cache, size_t slot, const Operation *operations,
                             size_t count, const CUevent *events) {
    if (count < MIN_GRAPH_LENGTH)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const Operation *operation = &operations[i];
        cache->keys[i] =
            (NodeKey){operation->kernel ? operation->kernel->handle : operation->memory->handle,
                      operation->host, operation->offset, operation->size,
                      operation->starts_span ? *events++ : NULL};
    }
    Graph *graph = take_match(cache, slot, count);
    if (!graph) {
        graph = g_new(Graph, 1);
        *graph = (Graph){cache->api, slot, count, g_memdup2(cache->keys, count * sizeof(NodeKey))};
    } else if (graph->nodes) {
        update(graph, operations);
    } else {
        build(cache, graph, operations);
    }
    g_queue_push_head(&cache->graphs, graph);
    if (cache->graphs.length > MAX_GRAPHS)
        graph_free(g_queue_pop_tail(&cache->graphs));
    return graph->executable;
}
