// Four ways to search a graph breadth first, which show work efficiency and private queues.
//
//: title Breadth-first search
//: about Each cell is a vertex, with edges to its open neighbours and now and then to a cell far away. The colour is the fewest edges that lead there from the source. A step is a whole search, with a launch for each distance.
//: param side = 96, 2 to 4096            "The grid's width and height."
//: param shortcuts = 400, 1 to 100000    "One vertex in so many has an edge to a far one."
//: param pace = 1, 0 to 8                "How many cells the source moves in a step."
//: buffer int levels[side][side]         "Each vertex's distance from the source, or -1."
//: buffer int edges[VERTICES][DEGREE]    "The vertices that each one leads to, or -1."
//: scratch int queue[VERTICES]           "The frontier: the vertices that the last level reached."
//: scratch int next_queue[VERTICES]
//: buffer int found                      "How many vertices the last level reached."
//: scratch int next_found
//: scratch int nearest[VERTICES]         "For the check: the least level that leads to each, plus 1."
//: result int wrong                      "The vertices whose level is not their distance."
//: rate 1e-6 * VERTICES "M vertices/s"
//: preset large "Large enough to keep a GPU busy." side=1024 shortcuts=4000
//: bench side=4096 shortcuts=8
//: speed 0.25
//: view levels
//: start make_graph over side, side group 32, 8
//: step begin over VERTICES group BLOCK
//
//: rung edges    "In each level a thread looks at each edge, though few of them matter."
//: step for (level = 0; found > 0; level++)
//: step     clear found
//: step     by_edge(levels, found, edges, VERTICES * DEGREE, level) over VERTICES * DEGREE group BLOCK
//: step end
//: rung vertices "A thread for each vertex, which follows its edges only if it is in the frontier."
//: step for (level = 0; found > 0; level++)
//: step     clear found
//: step     by_vertex(levels, found, edges, VERTICES, level) over VERTICES group BLOCK
//: step end
//: rung frontier "A queue holds the frontier, so there are threads only where there is work."
//: step for (level = 0; found > 0; level++)
//: step     clear next_found
//: step     by_frontier over found group BLOCK
//: step     swap queue, next_queue
//: step     swap found, next_found
//: step end
//: rung private  "Each block fills a queue in shared memory, and adds it to the whole by one atomic."
//: step for (level = 0; found > 0; level++)
//: step     clear next_found
//: step     with_private_queue over found group BLOCK
//: step     swap queue, next_queue
//: step     swap found, next_found
//: step end
//
//: check forget over VERTICES group BLOCK
//: check relax over VERTICES group BLOCK
//: check compare over VERTICES group BLOCK
//: assert wrong == 0

#define VERTICES (side * side)
#define DEGREE 5 // Four neighbours, and a shortcut.
#define BLOCK 256
#define UNREACHED -1

// The source moves along the middle row. Nothing is a wall there.
__device__ int source_of(int side, int moved) {
    return side / 2 * side + (side / 2 + moved) % side;
}

__global__ void begin(int *levels, int *queue, int *found, int side, int step, int pace) {
    const int vertex = blockIdx.x * BLOCK + threadIdx.x;
    if (vertex < VERTICES)
        levels[vertex] = vertex == source_of(side, step * pace) ? 0 : UNREACHED;
    if (vertex == 0) {
        queue[0] = source_of(side, step * pace);
        *found = 1;
    }
}

// Gives a vertex its level, and returns whether this thread was the first to reach it. Other
// threads write the levels meanwhile, so they are volatile. The first test spares most of the
// atomics.
__device__ bool reach(volatile int *levels, int vertex, int level) {
    return vertex >= 0 && levels[vertex] == UNREACHED &&
           atomicCAS((int *)&levels[vertex], UNREACHED, level) == UNREACHED;
}

__global__ void by_edge(volatile int *levels, int *found, const int *edges, int edge_count,
                        int level) {
    const int edge = blockIdx.x * BLOCK + threadIdx.x;
    if (edge < edge_count && levels[edge / DEGREE] == level &&
        reach(levels, edges[edge], level + 1))
        *found = 1;
}

// A fifth of the threads now make the test that nearly always fails. But each level still looks at
// every vertex, where one thread with a queue would look at each only once in all.
__global__ void by_vertex(volatile int *levels, int *found, const int *edges, int vertex_count,
                          int level) {
    const int vertex = blockIdx.x * BLOCK + threadIdx.x;
    if (vertex >= vertex_count || levels[vertex] != level)
        return;
    for (int k = 0; k < DEGREE; k++)
        if (reach(levels, edges[vertex * DEGREE + k], level + 1))
            *found = 1;
}

// This is work-efficient: each vertex gets a thread once. A thread that reaches a vertex takes the
// next free place in the new queue, and all of them get that from one counter.
__global__ void by_frontier(volatile int *levels, int *next_queue, int *next_found,
                            const int *queue, const int *found, const int *edges, int level) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= *found)
        return;
    for (int k = 0; k < DEGREE; k++) {
        const int neighbour = edges[queue[i] * DEGREE + k];
        if (reach(levels, neighbour, level + 1))
            next_queue[atomicAdd(next_found, 1)] = neighbour;
    }
}

// The block's own counter is in shared memory, and its queue is then copied out in one coalesced
// run.
__global__ void with_private_queue(volatile int *levels, int *next_queue, int *next_found,
                                   const int *queue, const int *found, const int *edges,
                                   int level) {
    __shared__ int own_queue[BLOCK * DEGREE], own_count, first;
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (threadIdx.x == 0)
        own_count = 0;
    __syncthreads();
    for (int k = 0; i < *found && k < DEGREE; k++) {
        const int neighbour = edges[queue[i] * DEGREE + k];
        if (reach(levels, neighbour, level + 1))
            own_queue[atomicAdd(&own_count, 1)] = neighbour;
    }
    __syncthreads();
    if (threadIdx.x == 0)
        first = atomicAdd(next_found, own_count);
    __syncthreads();
    for (int k = threadIdx.x; k < own_count; k += BLOCK)
        next_queue[first + k] = own_queue[k];
}

// The input and the check.

__device__ unsigned scramble(unsigned bits) {
    bits = (bits ^ bits >> 16) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return bits ^ bits >> 13;
}

// Walls run along some sides of squares of 8 by 8 cells.
__device__ bool is_open(int x, int y, int side) {
    const unsigned square = scramble(y / 8 * side + x / 8 + 1);
    const bool is_wall = (x % 8 == 0 && square % 8 < 3) || (y % 8 == 0 && square / 8 % 8 < 3);
    return x >= 0 && x < side && y >= 0 && y < side && (y == side / 2 || !is_wall);
}

__global__ void make_graph(int *edges, int side, int shortcuts) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    const unsigned bits = scramble(y * side + x + 1);
    const int far = scramble(bits) % VERTICES;
    const int2 to[DEGREE] = {{x - 1, y},
                             {x + 1, y},
                             {x, y - 1},
                             {x, y + 1},
                             {bits % shortcuts == 0 ? far % side : -1, far / side}};
    for (int k = 0; k < DEGREE; k++)
        edges[(y * side + x) * DEGREE + k] =
            is_open(to[k].x, to[k].y, side) ? to[k].y * side + to[k].x : -1;
}

// The levels are the distances if the source has 0, and each other vertex has one more than the
// least of those that lead to it. That needs no search to check.

__global__ void forget(int *nearest, int side, int step, int pace) {
    const int vertex = blockIdx.x * BLOCK + threadIdx.x;
    if (vertex < VERTICES)
        nearest[vertex] = vertex == source_of(side, step * pace) ? 0 : INT_MAX;
}

__global__ void relax(int *nearest, const int *levels, const int *edges, int side) {
    const int vertex = blockIdx.x * BLOCK + threadIdx.x;
    for (int k = 0; vertex < VERTICES && levels[vertex] != UNREACHED && k < DEGREE; k++)
        if (edges[vertex * DEGREE + k] >= 0)
            atomicMin(&nearest[edges[vertex * DEGREE + k]], levels[vertex] + 1);
}

__global__ void compare(int *wrong, const int *nearest, const int *levels, int side) {
    const int vertex = blockIdx.x * BLOCK + threadIdx.x;
    if (vertex < VERTICES &&
        levels[vertex] != (nearest[vertex] == INT_MAX ? UNREACHED : nearest[vertex]))
        atomicAdd(wrong, 1);
}
