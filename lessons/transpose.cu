// Five ways to transpose a matrix, which show what coalescing and bank conflicts cost.
//
//: title Transpose
//: about Each step turns rows into columns. There is no arithmetic at all, so the time shows only how well the kernel uses memory. V shows the input.
//: param side = 256, 1 to 16384          "The matrix's rows and columns."
//: buffer float out[side][side]          "The transpose."
//: buffer float in[side][side]           "The matrix."
//: result int wrong                      "The elements that are not where they belong."
//: rate 8e-9 * side * side "GB/s"
//: preset large "Large enough to keep a GPU busy." side=4096
//: bench side=16384
//: view out 0 to 99
//: view in 0 to 99
//: start fill group 32, 8
//: check fill group 32, 8
//
//: rung naive     "Reads along rows, and so has to write down columns."
//: step naive group TILE, TILE
//: rung tiled     "Turns a tile round in shared memory, so both sides go along rows."
//: step tiled group TILE, TILE
//: rung padded    "One more column puts each element of a tile's column in another bank."
//: step padded group TILE, TILE
//: rung coarsened "Each thread moves four elements, so more loads are in flight."
//: step coarsened over NARROW_TILES * TILE, NARROW_TILES * ROWS group TILE, ROWS
//: rung wide      "Tiles of 64 by 64 read and write longer runs of memory."
//: step wide over WIDE_TILES * WIDE, WIDE_TILES * ROWS group WIDE, ROWS
//
//: check compare group 32, 8
//: assert wrong == 0

#define TILE 32
#define WIDE 64
#define ROWS 8 // Of threads, in a block of the last two kernels.
#define NARROW_TILES ((side + TILE - 1) / TILE)
#define WIDE_TILES ((side + WIDE - 1) / WIDE)

// A warp is one row of a block. It reads 32 neighbours, which lie in 4 sectors of 32 bytes. But it
// writes to 32 different rows, and each of those costs a whole sector.
__global__ void naive(float *out, const float *in, int side) {
    const int x = blockIdx.x * TILE + threadIdx.x;
    const int y = blockIdx.y * TILE + threadIdx.y;
    if (x < side && y < side)
        out[x * side + y] = in[y * side + x];
}

// Now a warp writes along a row as well. What it reads down a column is shared memory instead,
// where a column's 32 words all lie in one bank, and are read one after another.
__global__ void tiled(float *out, const float *in, int side) {
    __shared__ float tile[TILE][TILE];
    const int i = threadIdx.x, j = threadIdx.y;
    const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    if (x + i < side && y + j < side)
        tile[j][i] = in[(y + j) * side + x + i];
    __syncthreads();
    if (y + i < side && x + j < side)
        out[(x + j) * side + y + i] = tile[i][j];
}

// With rows of 33 words, each row begins one bank further on. So a column lies in 32 banks.
__global__ void padded(float *out, const float *in, int side) {
    __shared__ float tile[TILE][TILE + 1];
    const int i = threadIdx.x, j = threadIdx.y;
    const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    if (x + i < side && y + j < side)
        tile[j][i] = in[(y + j) * side + x + i];
    __syncthreads();
    if (y + i < side && x + j < side)
        out[(x + j) * side + y + i] = tile[i][j];
}

// A load takes hundreds of cycles, so memory is only busy while many are in flight. A
// multiprocessor holds only so many threads. So each of them starts several loads before it waits
// for any.
__global__ void coarsened(float *out, const float *in, int side) {
    __shared__ float tile[TILE][TILE + 1];
    const int i = threadIdx.x;
    const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
#pragma unroll
    for (int k = 0; k < TILE / ROWS; k++) {
        const int j = k * ROWS + threadIdx.y;
        tile[j][i] = x + i < side && y + j < side ? in[(y + j) * side + x + i] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE / ROWS; k++) {
        const int j = k * ROWS + threadIdx.y;
        if (y + i < side && x + j < side)
            out[(x + j) * side + y + i] = tile[i][j];
    }
}

// Memory chips are fastest on long runs of addresses. A larger tile doubles each run. Neighbouring
// blocks, which run at the same time, take tiles that are neighbours in `out`, and so join theirs
// up.
__global__ void wide(float *out, const float *in, int side) {
    __shared__ float tile[WIDE][WIDE + 1];
    const int i = threadIdx.x;
    const int x = blockIdx.y * WIDE, y = blockIdx.x * WIDE;
#pragma unroll
    for (int k = 0; k < WIDE / ROWS; k++) {
        const int j = k * ROWS + threadIdx.y;
        tile[j][i] = x + i < side && y + j < side ? in[(y + j) * side + x + i] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < WIDE / ROWS; k++) {
        const int j = k * ROWS + threadIdx.y;
        if (y + i < side && x + j < side)
            out[(x + j) * side + y + i] = tile[i][j];
    }
}

// The input and the check.

// Hills under a setting sun, which anyone can tell from their transpose.
__device__ float scenery(int x, int y, int side, int step) {
    const float u = (float)x / side, v = (float)y / side;
    for (int hill = 3; hill > 0; hill--)
        if (v >
            0.45F + 0.13F * hill + 0.05F * sinf((4 + 3 * hill) * u + 0.01F * hill * step + hill))
            return 42 - 13 * hill;
    const float from_sun = hypotf(u - 0.68F, v - 0.36F);
    return from_sun < 0.12F ? 99 : roundf(35 + 50 * v + 4 / (from_sun + 0.08F));
}

__global__ void fill(float *in, int side, int step) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side)
        in[y * side + x] = scenery(x, y, side, step);
}

__global__ void compare(int *wrong, const float *out, const float *in, int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side && out[y * side + x] != in[x * side + y])
        atomicAdd(wrong, 1);
}
