// Five ways to step the heat equation, which show occupancy, and when shared memory does not help.
//
//: title Stencil
//: about Heat spreads from three moving sources. In each step every cell moves towards the mean of its four neighbours. That is one load and one store for each cell, if the neighbours cost nothing.
//: param side = 128, 1 to 16384          "The plate's width and height."
//: buffer float out[side][side]          "The temperatures after the step."
//: buffer float in[side][side]           "Those before it. Beyond the edges they are 0."
//: result int wrong                      "The cells that differ from a sum in doubles."
//: rate 8e-9 * side * side "GB/s"
//: preset large "Large enough to keep a GPU busy." side=4096
//: bench side=16384
//: speed 4
//: view out 0 to 1
//: start warm_up group 32, 8
//: step swap in, out
//: check add_sources group 32, 8
//
//: rung half-full "Each block asks for 48 KiB of shared memory, so only half as many warps fit on a multiprocessor."
//: step plain group WIDTH, HEIGHT shared 48 * 1024
//: rung plain    "The same kernel without that, at full occupancy."
//: step plain group WIDTH, HEIGHT
//: rung tiled    "A tile with a halo in shared memory. It saves loads that the cache served anyway."
//: step tiled group WIDTH, HEIGHT
//: rung columns  "Each thread goes down 4 cells, and keeps those above and below in registers."
//: step columns over side, (side + COLUMN - 1) / COLUMN group 128, 2
//: rung vectors  "Each thread loads 4 cells at once, and gets those beside them by shuffles."
//: step vectors over (side + 3) / 4, (side + COLUMN - 1) / COLUMN group 128, 1
//
//: check compare group 32, 8
//: assert wrong == 0

#define WIDTH 32 // Of a block.
#define HEIGHT 8
#define COLUMN 4 // The rows of cells that a thread of the last two kernels makes.
#define WARP 32
#define ALL_LANES 0xFFFFFFFF

__device__ float cell(const float *in, int side, int x, int y) {
    return x >= 0 && x < side && y >= 0 && y < side ? in[y * side + x] : 0;
}

__device__ float next(float centre, float left, float right, float above, float below) {
    return 0.2F * (centre + left + right + above + below);
}

// While a warp waits for memory, its multiprocessor runs others. Occupancy is how many it has, out
// of the 64 that it could. The blocks share its registers and its shared memory, so the more of
// those a block asks for, the fewer fit. The first rung asks for some that it never uses.
__global__ void plain(float *out, const float *in, int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side)
        out[y * side + x] =
            next(in[y * side + x], cell(in, side, x - 1, y), cell(in, side, x + 1, y),
                 cell(in, side, x, y - 1), cell(in, side, x, y + 1));
}

// A cell is used only five times, and mostly by one block, so the cache already had it. The halo
// and the barrier cost more than the tile saves. Count, but then measure.
__global__ void tiled(float *out, const float *in, int side) {
    __shared__ float tile[HEIGHT + 2][WIDTH + 2];
    const int i = threadIdx.x + 1, j = threadIdx.y + 1;
    const int x = blockIdx.x * WIDTH + threadIdx.x;
    const int y = blockIdx.y * HEIGHT + threadIdx.y;
    tile[j][i] = cell(in, side, x, y);
    if (i == 1 || i == WIDTH)
        tile[j][i == 1 ? 0 : WIDTH + 1] = cell(in, side, i == 1 ? x - 1 : x + 1, y);
    if (j == 1 || j == HEIGHT)
        tile[j == 1 ? 0 : HEIGHT + 1][i] = cell(in, side, x, j == 1 ? y - 1 : y + 1);
    __syncthreads();
    if (x < side && y < side)
        out[y * side + x] =
            next(tile[j][i], tile[j][i - 1], tile[j][i + 1], tile[j - 1][i], tile[j + 1][i]);
}

// One cell's centre is the next one's neighbour above, so a thread that makes both loads it once.
// It also starts all its loads before it waits, so more are in flight at the same occupancy.
__global__ void columns(float *out, const float *in, int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int top = COLUMN * (blockIdx.y * blockDim.y + threadIdx.y);
    float column[COLUMN + 2];
#pragma unroll
    for (int k = 0; k < COLUMN + 2; k++)
        column[k] = cell(in, side, x, top + k - 1);
#pragma unroll
    for (int k = 0; k < COLUMN; k++) {
        const int y = top + k;
        const float value = next(column[k + 1], cell(in, side, x - 1, y), cell(in, side, x + 1, y),
                                 column[k], column[k + 2]);
        if (x < side && y < side)
            out[y * side + x] = value;
    }
}

// A vector must begin at a multiple of its size, so other widths take the cells one by one.
__device__ float4 four_cells(const float *in, int side, int x, int y) {
    if (side % 4 != 0)
        return make_float4(cell(in, side, x, y), cell(in, side, x + 1, y), cell(in, side, x + 2, y),
                           cell(in, side, x + 3, y));
    return x < side && y >= 0 && y < side ? *(const float4 *)&in[y * side + x]
                                          : make_float4(0, 0, 0, 0);
}

__device__ void store_four(float *out, int side, int x, int y, float4 four) {
    if (side % 4 == 0 && x < side) {
        *(float4 *)&out[y * side + x] = four;
        return;
    }
    const float values[] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (x + i < side)
            out[y * side + x + i] = values[i];
}

// The cells to the left and the right are in the neighbouring lanes' registers. Only the lanes at a
// warp's two ends load one more.
__global__ void vectors(float *out, const float *in, int side) {
    const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    const int top = COLUMN * blockIdx.y;
    const int lane = threadIdx.x % WARP;
    float4 rows[COLUMN + 2];
    float ends[COLUMN];
#pragma unroll
    for (int k = 0; k < COLUMN + 2; k++)
        rows[k] = four_cells(in, side, x, top + k - 1);
#pragma unroll
    for (int k = 0; k < COLUMN; k++)
        ends[k] =
            lane == 0 || lane == WARP - 1 ? cell(in, side, lane == 0 ? x - 1 : x + 4, top + k) : 0;
#pragma unroll
    for (int k = 0; k < COLUMN; k++) {
        const float4 above = rows[k], own = rows[k + 1], below = rows[k + 2];
        const float left = __shfl_up_sync(ALL_LANES, own.w, 1);
        const float right = __shfl_down_sync(ALL_LANES, own.x, 1);
        if (top + k < side)
            store_four(out, side, x, top + k,
                       make_float4(next(own.x, lane == 0 ? ends[k] : left, own.y, above.x, below.x),
                                   next(own.y, own.x, own.z, above.y, below.y),
                                   next(own.z, own.y, own.w, above.z, below.z),
                                   next(own.w, own.z, lane == WARP - 1 ? ends[k] : right, above.w,
                                        below.w)));
    }
}

// The input and the check.

// Returns how far a cell is from one of the sources at some time, in widths of the plate.
__device__ float from_source(int source, float time, int x, int y, int side) {
    return hypotf((float)x / side - 0.5F - 0.36F * sinf((2 + source) * time + 2 * source),
                  (float)y / side - 0.5F - 0.36F * cosf((3 - 0.7F * source) * time + source));
}

// The plate begins with trails behind the sources, as if they had been moving for a while.
__global__ void warm_up(float *out, int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    float heat = 0;
    for (int age = 0; age < 24; age++)
        for (int source = 0; source < 3; source++)
            heat =
                fmaxf(heat, expf(-0.06F * age - powf(from_source(source, -0.03F * age, x, y, side) /
                                                         (0.05F + 0.002F * age),
                                                     2)));
    if (x < side && y < side)
        out[y * side + x] = heat;
}

__global__ void add_sources(float *in, int side, int step) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    float heat = 0.9985F * in[y * side + x];
    for (int source = 0; source < 3; source++)
        if (from_source(source, 0.002F * step, x, y, side) < 0.035F)
            heat = 1;
    in[y * side + x] = heat;
}

__global__ void compare(int *wrong, const float *out, const float *in, int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    double sum = 0;
    for (int v = max(y - 1, 0); v <= min(y + 1, side - 1); v++)
        for (int u = max(x - 1, 0); u <= min(x + 1, side - 1); u++)
            sum += u == x || v == y ? in[v * side + u] : 0;
    if (!(fabs(sum / 5 - out[y * side + x]) < 1e-6))
        atomicAdd(wrong, 1);
}
