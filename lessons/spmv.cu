// Four ways to multiply a sparse matrix by a vector, which show load balance.
//
//: title Sparse product
//: about The matrix has a row for each cell of a grid, which takes the difference between the cell and its four neighbours. So the product shows where the input curves. A few rows are far longer, as in a graph with hubs. V shows the input.
//: param side = 128, 2 to 4096           "The grid's width and height."
//: param extra = 400, 0 to 2000          "The further entries in each long row."
//: buffer float y[side][side]            "The product."
//: buffer float x[side][side]            "The vector."
//: buffer int starts[ROWS + 1]           "Where each row begins among the entries."
//: buffer int rows[ENTRIES]              "Each entry's row. Only one rung needs it."
//: buffer int columns[ENTRIES]           "Each entry's column."
//: buffer float values[ENTRIES]          "The entries that are not zero, row after row."
//: result int wrong                      "The rows that differ from a sum in doubles."
//: rate 1e-6 * ENTRIES "M entries/s"
//: preset large "Large enough to keep a GPU busy." side=1024
//: bench side=4096
//: view y -1 to 1
//: view x
//: start make_matrix over ROWS group 256
//: start fill group 32, 8
//: check fill group 32, 8
//
//: rung warps   "A warp for each row. A short row leaves most lanes idle."
//: step by_warp(y, x, starts, columns, values, ROWS) over ROWS * WARP group BLOCK
//: rung entries "A thread for each entry keeps every lane busy, but needs an atomic to add to the row."
//: step clear y
//: step by_entry(y, x, rows, columns, values, ENTRIES) over ENTRIES group BLOCK
//: rung threads "A thread for each row needs no atomics, but one long row holds up its whole warp."
//: step by_thread(y, x, starts, columns, values, ROWS) over ROWS group BLOCK
//: rung balanced "A block shares out its rows' entries evenly, and a warp helps with each long row."
//: step balanced(y, x, starts, columns, values, ROWS) over ROWS group BLOCK
//
//: check compare over side, side group 32, 8
//: assert wrong == 0

#define ROWS (side * side)
#define SHORT_ROW 5
#define SPACING 251 // Every 251st row is long.
#define ENTRIES (SHORT_ROW * ROWS + (ROWS + SPACING - 1) / SPACING * extra)
#define BLOCK 256
#define WARP 32
#define ALL_LANES 0xFFFFFFFF
#define EACH 5 // The entries that a thread of `balanced` loads at a time.

// Every lane gets the warp's sum.
__device__ float warp_sum(float sum) {
    for (int gap = WARP / 2; gap > 0; gap /= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, gap);
    return sum;
}

// The entries lie row after row, and `starts` says where each row begins: this format is called
// CSR. The kernel suits long rows. In a row of five entries, 27 lanes have nothing to do.
__global__ void by_warp(float *y, const float *x, const int *starts, const int *columns,
                        const float *values, int row_count) {
    const int row = (blockIdx.x * BLOCK + threadIdx.x) / WARP;
    if (row >= row_count)
        return;
    float sum = 0;
    for (int i = starts[row] + threadIdx.x % WARP; i < starts[row + 1]; i += WARP)
        sum += values[i] * x[columns[i]];
    sum = warp_sum(sum);
    if (threadIdx.x % WARP == 0)
        y[row] = sum;
}

// With a row stored for each entry too, the format is called COO. All threads have the same work,
// and their loads are coalesced. But neighbouring lanes then queue to update the same row.
__global__ void by_entry(float *y, const float *x, const int *rows, const int *columns,
                         const float *values, int entries) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < entries)
        atomicAdd(&y[rows[i]], values[i] * x[columns[i]]);
}

// CSR again, which spares the atomics and the array of rows. But neighbouring lanes read entries
// that are a row apart, and a warp goes round the loop until its longest row is done.
__global__ void by_thread(float *y, const float *x, const int *starts, const int *columns,
                          const float *values, int row_count) {
    const int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row >= row_count)
        return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

// Returns the sum of each lane's own run of products. The whole warp adds up each long run.
__device__ float sum_runs(const float *products, int first, int end) {
    const int lane = threadIdx.x % WARP;
    const bool is_long = end - first > WARP;
    float sum = 0;
    for (int i = first; i < end && !is_long; i++)
        sum += products[i];
    for (unsigned waiting = __ballot_sync(ALL_LANES, is_long); waiting != 0;
         waiting &= waiting - 1) {
        const int owner = __ffs(waiting) - 1;
        const int owners_end = __shfl_sync(ALL_LANES, end, owner);
        float part = 0;
        for (int i = __shfl_sync(ALL_LANES, first, owner) + lane; i < owners_end; i += WARP)
            part += products[i];
        part = warp_sum(part);
        sum += lane == owner ? part : 0;
    }
    return sum;
}

// The costly part is loading the entries, so that is shared out by entries, as in `by_entry`. The
// products wait in shared memory, and only the cheap sums go by rows.
__global__ void balanced(float *y, const float *x, const int *starts, const int *columns,
                         const float *values, int row_count) {
    __shared__ float products[BLOCK * EACH];
    const int row = blockIdx.x * BLOCK + threadIdx.x;
    const int first = starts[min(row, row_count)], end = starts[min(row + 1, row_count)];
    const int block_end = starts[min((int)(blockIdx.x + 1) * BLOCK, row_count)];
    float sum = 0;
    for (int base = starts[blockIdx.x * BLOCK]; base < block_end; base += BLOCK * EACH) {
        int own_columns[EACH];
        float own_values[EACH];
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            const int i = base + k * BLOCK + threadIdx.x;
            own_columns[k] = i < block_end ? columns[i] : 0;
            own_values[k] = i < block_end ? values[i] : 0;
        }
#pragma unroll
        for (int k = 0; k < EACH; k++)
            products[k * BLOCK + threadIdx.x] = own_values[k] * x[own_columns[k]];
        __syncthreads();
        sum += sum_runs(products, max(first - base, 0), min(end - base, BLOCK * EACH));
        __syncthreads();
    }
    if (row < row_count)
        y[row] = sum;
}

// The input and the check.

// The grid wraps round at its edges. A long row also takes the mean of the cells that follow it.
__global__ void make_matrix(int *starts, int *rows, int *columns, float *values, int side,
                            int extra) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= ROWS)
        return;
    const int u = row % side, v = row / side;
    const int first = SHORT_ROW * row + (row + SPACING - 1) / SPACING * extra;
    const int count = SHORT_ROW + (row % SPACING == 0 ? extra : 0);
    const int neighbours[] = {(v + side - 1) % side * side + u, v * side + (u + side - 1) % side,
                              row, v * side + (u + 1) % side, (v + 1) % side * side + u};
    for (int k = 0; k < count; k++) {
        rows[first + k] = row;
        columns[first + k] = k < SHORT_ROW ? neighbours[k] : (row + k) % ROWS;
        values[first + k] = k >= SHORT_ROW ? 0.05F / extra : k == 2 ? 4 : -1;
    }
    starts[row + 1] = first + count;
}

// Ripples from two sources that circle. They fade towards the edges.
__global__ void fill(float *x, int side, int step) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x;
    const int v = blockIdx.y * blockDim.y + threadIdx.y;
    const float dx = 0.17F * side * cosf(0.01F * step), dy = 0.17F * side * sinf(0.01F * step);
    const float from_middle[] = {u - 0.5F * side, v - 0.5F * side};
    if (u < side && v < side)
        x[v * side + u] = 2.2F * sinf(3.1416F * u / side) * sinf(3.1416F * v / side) *
                          (cosf(0.55F * hypotf(from_middle[0] - dx, from_middle[1] - dy)) +
                           cosf(0.55F * hypotf(from_middle[0] + dx, from_middle[1] + dy)));
}

// This works from the grid, and does not read the matrix.
__global__ void compare(int *wrong, const float *y, const float *x, int side, int extra) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x;
    const int v = blockIdx.y * blockDim.y + threadIdx.y;
    if (u >= side || v >= side)
        return;
    const int row = v * side + u;
    double sum = 4.0 * x[row] - x[u > 0 ? row - 1 : row + side - 1] -
                 x[u < side - 1 ? row + 1 : row - u] - x[(row + ROWS - side) % ROWS] -
                 x[(row + side) % ROWS];
    for (int k = 0; row % SPACING == 0 && k < extra; k++)
        sum += 0.05 / extra * x[(row + SHORT_ROW + k) % ROWS];
    if (!(fabs(sum - y[row]) < 1e-4))
        atomicAdd(wrong, 1);
}
