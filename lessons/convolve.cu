// Five ways to filter an image with a 5 by 5 mask, which show tiles, halos and reuse in registers.
//
//: title Convolution
//: about Each pixel becomes a weighted sum of the 25 pixels round it, which here lights the input like a relief. Neighbouring pixels share most of those, and a fast kernel loads them only once. V shows the input.
//: param side = 256, 1 to 16384          "The image's width and height."
//: buffer float out[side][side]          "The filtered image."
//: buffer float in[side][side]           "The image. Beyond its edges it counts as 0."
//: buffer float weights[SIZE][SIZE]      "The mask, in global memory."
//: result int wrong                      "The pixels that differ from a sum in doubles."
//: rate 8e-9 * side * side "GB/s"
//: preset large "Large enough to keep a GPU busy." side=4096
//: bench side=16384
//: view out -40 to 40
//: view in
//: view weights
//: start copy_mask over SIZE, SIZE
//: start fill group 32, 8
//: check fill group 32, 8
//
//: rung plain    "Each thread loads 25 pixels and 25 weights from global memory."
//: step plain group WIDTH, HEIGHT
//: rung constant "The weights are in constant memory, which costs no load."
//: step with_constants group WIDTH, HEIGHT
//: rung tiled    "A block loads its pixels and a halo round them into shared memory, once."
//: step tiled group WIDTH, HEIGHT
//: rung columns  "Each thread makes a column of 8 pixels, and uses each load for up to 5."
//: step columns over side, (side + COLUMN - 1) / COLUMN group WIDTH, HEIGHT
//: rung patches  "Each thread makes 4 by 8 pixels in registers, and needs no shared memory."
//: step patches over (side + 3) / 4, (side + COLUMN - 1) / COLUMN group WIDTH, 4
//
//: check compare group 32, 8
//: assert wrong == 0

#define RADIUS 2
#define SIZE (2 * RADIUS + 1)
#define WIDTH 32 // Of a block.
#define HEIGHT 8
#define TILE_WIDTH (WIDTH + 2 * RADIUS)
#define COLUMN 8 // The rows of pixels that a thread of the last two kernels makes.

__constant__ float mask[SIZE][SIZE] = {{-0.05F, -0.10F, -0.10F, -0.04F, 0.01F},
                                       {-0.10F, -0.30F, -0.25F, 0.02F, 0.04F},
                                       {-0.10F, -0.25F, 0.04F, 0.25F, 0.10F},
                                       {-0.04F, 0.02F, 0.25F, 0.30F, 0.10F},
                                       {0.01F, 0.04F, 0.10F, 0.10F, 0.05F}};

__device__ float pixel(const float *in, int side, int x, int y) {
    return x >= 0 && x < side && y >= 0 && y < side ? in[y * side + x] : 0;
}

__global__ void plain(float *out, const float *in, const float *weights, int side) {
    const int x = blockIdx.x * WIDTH + threadIdx.x;
    const int y = blockIdx.y * HEIGHT + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < SIZE; j++)
        for (int i = 0; i < SIZE; i++)
            sum += weights[j * SIZE + i] * pixel(in, side, x + i - RADIUS, y + j - RADIUS);
    if (x < side && y < side)
        out[y * side + x] = sum;
}

// All lanes want the same weight at the same time, which is what constant memory is made for.
__global__ void with_constants(float *out, const float *in, int side) {
    const int x = blockIdx.x * WIDTH + threadIdx.x;
    const int y = blockIdx.y * HEIGHT + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < SIZE; j++)
        for (int i = 0; i < SIZE; i++)
            sum += mask[j][i] * pixel(in, side, x + i - RADIUS, y + j - RADIUS);
    if (x < side && y < side)
        out[y * side + x] = sum;
}

// The pixels at a tile's edge need two more beyond it. That border is the halo. The tile with its
// halo has more pixels than the block has threads, so each thread loads several.
template <int ROWS>
__device__ void load_tile(float (&tile)[ROWS][TILE_WIDTH], const float *in, int side, int left,
                          int top) {
#pragma unroll
    for (int first = 0; first < ROWS * TILE_WIDTH; first += WIDTH * HEIGHT) {
        const int at = first + threadIdx.y * WIDTH + threadIdx.x;
        const int j = at / TILE_WIDTH, i = at % TILE_WIDTH;
        if (j < ROWS)
            tile[j][i] = pixel(in, side, left + i - RADIUS, top + j - RADIUS);
    }
    __syncthreads();
}

// Each pixel is now loaded from global memory, and tested against the edges, less than twice.
__global__ void tiled(float *out, const float *in, int side) {
    __shared__ float tile[HEIGHT + 2 * RADIUS][TILE_WIDTH];
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    load_tile(tile, in, side, left, top);
    float sum = 0;
    for (int j = 0; j < SIZE; j++)
        for (int i = 0; i < SIZE; i++)
            sum += mask[j][i] * tile[threadIdx.y + j][threadIdx.x + i];
    if (left + threadIdx.x < side && top + threadIdx.y < side)
        out[(top + threadIdx.y) * side + left + threadIdx.x] = sum;
}

// Shared memory is now the limit, with 25 loads for each pixel. A pixel of the input counts towards
// five outputs above and below it. A thread that makes them all loads it once: 7.5 loads a pixel.
__global__ void columns(float *out, const float *in, int side) {
    __shared__ float tile[HEIGHT * COLUMN + 2 * RADIUS][TILE_WIDTH];
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT * COLUMN;
    load_tile(tile, in, side, left, top);
    float sums[COLUMN] = {};
#pragma unroll
    for (int row = 0; row < COLUMN + 2 * RADIUS; row++) {
#pragma unroll
        for (int i = 0; i < SIZE; i++) {
            const float value = tile[threadIdx.y * COLUMN + row][threadIdx.x + i];
#pragma unroll
            for (int j = 0; j < SIZE; j++)
                if (row - j >= 0 && row - j < COLUMN)
                    sums[row - j] += mask[j][i] * value;
        }
    }
    const int x = left + threadIdx.x, y = top + threadIdx.y * COLUMN;
#pragma unroll
    for (int k = 0; k < COLUMN; k++)
        if (x < side && y + k < side)
            out[(y + k) * side + x] = sums[k];
}

// Makes a patch of 4 by COLUMN pixels. IS_INSIDE says that it and its halo lie within the image, so
// that the compiler leaves the tests out, and that the rows are aligned for vector loads.
template <bool IS_INSIDE>
__device__ void make_patch(float *out, const float *in, int side, int x, int y) {
    float sums[COLUMN][4] = {};
#pragma unroll
    for (int row = 0; row < COLUMN + 2 * RADIUS; row++) {
        alignas(16) float values[2 + 4 + 2 * RADIUS]; // The first two only align the rest.
        if (IS_INSIDE) {
            const float *from = &in[(y + row - RADIUS) * side + x];
            *(float2 *)&values[2] = *(const float2 *)(from - 2);
            *(float4 *)&values[4] = *(const float4 *)from;
            *(float2 *)&values[8] = *(const float2 *)(from + 4);
        }
#pragma unroll
        for (int i = 0; !IS_INSIDE && i < 4 + 2 * RADIUS; i++)
            values[2 + i] = pixel(in, side, x + i - RADIUS, y + row - RADIUS);
#pragma unroll
        for (int j = 0; j < SIZE; j++)
#pragma unroll
            for (int i = 0; i < 4 * SIZE; i++)
                if (row - j >= 0 && row - j < COLUMN)
                    sums[row - j][i % 4] += mask[j][i / 4] * values[2 + i % 4 + i / 4];
    }
#pragma unroll
    for (int k = 0; k < COLUMN; k++) {
        if (IS_INSIDE)
            *(float4 *)&out[(y + k) * side + x] = {sums[k][0], sums[k][1], sums[k][2], sums[k][3]};
#pragma unroll
        for (int i = 0; !IS_INSIDE && i < 4; i++)
            if (x + i < side && y + k < side)
                out[(y + k) * side + x + i] = sums[k][i];
    }
}

// With reuse along the rows too, a pixel takes about one load. The cache serves the few that
// neighbouring threads share, so the tile and its barrier can go.
__global__ void patches(float *out, const float *in, int side) {
    const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    const int y = COLUMN * (blockIdx.y * blockDim.y + threadIdx.y);
    if (side % 4 == 0 && x >= RADIUS && x + 4 + RADIUS <= side && y >= RADIUS &&
        y + COLUMN + RADIUS <= side)
        make_patch<true>(out, in, side, x, y);
    else
        make_patch<false>(out, in, side, x, y);
}

// The input and the check.

__global__ void copy_mask(float *weights) {
    weights[threadIdx.y * SIZE + threadIdx.x] = mask[threadIdx.y][threadIdx.x];
}

// Terraces on a landscape that drifts.
__global__ void fill(float *in, int side, int step) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const float u = 0.03F * x, v = 0.03F * y, time = 0.01F * step;
    const float height = sinf(u + time + 1.5F * sinf(0.8F * v)) + sinf(v - time + sinf(0.6F * u));
    if (x < side && y < side)
        in[y * side + x] = 25 * floorf(2.5F * height);
}

__global__ void compare(int *wrong, const float *out, const float *in, const float *weights,
                        int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    double sum = 0;
    for (int v = max(y - RADIUS, 0); v <= min(y + RADIUS, side - 1); v++)
        for (int u = max(x - RADIUS, 0); u <= min(x + RADIUS, side - 1); u++)
            sum += (double)weights[(v - y + RADIUS) * SIZE + u - x + RADIUS] * in[v * side + u];
    if (!(fabs(sum - out[y * side + x]) < 1e-3))
        atomicAdd(wrong, 1);
}
