// Six ways to compute running totals, from doubling passes to a single pass over memory.
//
//: title Scan
//: about The input is steps up and down, and the curve is their running total: a random walk. Each total depends on all the steps before it, and yet they are computed in parallel.
//: param n = 16384, 1 to 268435456       "How many numbers."
//: buffer float picture[ROWS][COLUMNS]   "The totals as a curve."
//: buffer int in[n]                      "The steps."
//: buffer int out[n]                     "The sum of each step and all those before it."
//: scratch int other[n]                  "Where a pass writes its totals, which then become 'out'."
//: scratch int sums[(n + BLOCK - 1) / BLOCK]    "The sum of each tile, and then of all before it."
//: scratch unsigned long long states[LONG_TILES + 1] "What each tile has published."
//: result int wrong                      "The totals that are not the one before plus their step."
//: rate 8e-9 * n "GB/s"
//: preset large "Large enough to keep a GPU busy." n=16777216
//: bench n=268435456
//: view picture 0 to 1
//: view out
//: view in
//: start fill group 256
//: check fill group 256
//
//: rung passes      "Each pass adds the total from twice as far back, through global memory."
//: step add_from(out, in, n, 1) group BLOCK
//: step for (gap = 2; gap < n; gap *= 2)
//: step     add_from(other, out, n, gap) group BLOCK
//: step     swap out, other
//: step end
//: rung kogge-stone "The same passes within each tile, in shared memory. Then the tiles are joined."
//: step kogge_stone over n group BLOCK
//: step scan_sums(sums, (n + BLOCK - 1) / BLOCK) over BLOCK group BLOCK
//: step add_sums(out, sums, n) over n group BLOCK
//: rung brent-kung  "A tree up and a tree down take 2 additions for each number, and not 8."
//: step brent_kung over n group BLOCK
//: step scan_sums(sums, (n + BLOCK - 1) / BLOCK) over BLOCK group BLOCK
//: step add_sums(out, sums, n) over n group BLOCK
//: rung shuffles    "Each warp scans in its registers, which leaves one barrier."
//: step shuffles over n group BLOCK
//: step scan_sums(sums, (n + BLOCK - 1) / BLOCK) over BLOCK group BLOCK
//: step add_sums(out, sums, n) over n group BLOCK
//: rung coarsened   "Each thread scans 48 numbers. The tiles are summed first, so the output is written once."
//: step sum_tiles over LONG_TILES * BLOCK group BLOCK
//: step scan_sums(sums, LONG_TILES) over BLOCK group BLOCK
//: step coarsened over LONG_TILES * BLOCK group BLOCK
//: rung look-back   "Each tile gets its start from the tiles before it as they run, so the input is read once."
//: step clear states
//: step look_back over LONG_TILES * BLOCK group BLOCK
//
//: check compare group 256
//: check draw over COLUMNS, ROWS group 32, 8
//: assert wrong == 0

#define BLOCK 256
#define WARP 32
#define WARPS (BLOCK / WARP)
#define ALL_LANES 0xFFFFFFFF
#define QUADS 12 // Each thread of the last two rungs takes this many runs of 4 numbers.
#define LONG_TILE (BLOCK * QUADS * 4)
#define LONG_TILES ((n + LONG_TILE - 1) / LONG_TILE)
#define COLUMNS 384
#define ROWS 256

// After the pass with a gap of g, each element is the sum of the 2g numbers that end there. That is
// log n passes of n additions, where one thread would need n in all: it is not work-efficient.
__global__ void add_from(int *to, const int *from, int n, int gap) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}

// The next three scan each tile alone, and note its sum. scan_sums and add_sums then finish the
// job.

// A thread must have read before its neighbour writes, so each pass has two barriers.
__global__ void kogge_stone(int *out, int *sums, const int *in, int n) {
    __shared__ int totals[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;
    totals[t] = i < n ? in[i] : 0;
    for (int gap = 1; gap < BLOCK; gap *= 2) {
        __syncthreads();
        const int before = t >= gap ? totals[t - gap] : 0;
        __syncthreads();
        totals[t] += before;
    }
    if (i < n)
        out[i] = totals[t];
    if (t == BLOCK - 1)
        sums[blockIdx.x] = totals[t];
}

// The way up is a reduction, which leaves the sums of 2, 4, 8… numbers. The way down hands those on
// to the elements in between. It does less work, but in twice as many rounds.
__global__ void brent_kung(int *out, int *sums, const int *in, int n) {
    __shared__ int totals[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;
    totals[t] = i < n ? in[i] : 0;
    for (int gap = 1; gap < BLOCK; gap *= 2) {
        __syncthreads();
        const int at = 2 * gap * (t + 1) - 1;
        if (at < BLOCK)
            totals[at] += totals[at - gap];
    }
    for (int gap = BLOCK / 4; gap > 0; gap /= 2) {
        __syncthreads();
        const int at = 2 * gap * (t + 1) - 1;
        if (at + gap < BLOCK)
            totals[at + gap] += totals[at];
    }
    __syncthreads();
    if (i < n)
        out[i] = totals[t];
    if (t == BLOCK - 1)
        sums[blockIdx.x] = totals[t];
}

// Kogge-Stone's passes again. Within a warp the extra additions are free: idle lanes cost as much.
__device__ int warp_scan(int total) {
    for (int gap = 1; gap < WARP; gap *= 2) {
        const int before = __shfl_up_sync(ALL_LANES, total, gap);
        if (threadIdx.x % WARP >= gap)
            total += before;
    }
    return total;
}

// Takes each warp's sum from its last lane. Returns the sum of the warps before this one, and gives
// that of them all.
__device__ int sum_of_earlier_warps(int warp_sum, int *block_sum) {
    __shared__ int warp_sums[WARPS];
    if (threadIdx.x % WARP == WARP - 1)
        warp_sums[threadIdx.x / WARP] = warp_sum;
    __syncthreads();
    int earlier = 0;
    *block_sum = 0;
    for (int warp = 0; warp < WARPS; warp++) {
        earlier += warp < threadIdx.x / WARP ? warp_sums[warp] : 0;
        *block_sum += warp_sums[warp];
    }
    return earlier;
}

__global__ void shuffles(int *out, int *sums, const int *in, int n) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    int block_sum;
    int total = warp_scan(i < n ? in[i] : 0);
    total += sum_of_earlier_warps(total, &block_sum);
    if (i < n)
        out[i] = total;
    if (threadIdx.x == 0)
        sums[blockIdx.x] = block_sum;
}

// Long tiles. A warp has QUADS rows of 128 neighbouring numbers, and a lane has 4 of each row.

__device__ int place_of(int tile, int quad) {
    const int row = (tile * WARPS + threadIdx.x / WARP) * QUADS + quad;
    return 4 * (row * WARP + threadIdx.x % WARP);
}

// Fills `quads` with the tile's running totals, and returns its sum.
__device__ int scan_tile(int4 quads[QUADS], const int *in, int n, int tile) {
#pragma unroll
    for (int k = 0; k < QUADS; k++) {
        const int i = place_of(tile, k);
        quads[k] = (tile + 1) * LONG_TILE <= n
                       ? *(const int4 *)&in[i]
                       : make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0,
                                   i + 2 < n ? in[i + 2] : 0, i + 3 < n ? in[i + 3] : 0);
    }
    int warp_sum = 0;
#pragma unroll
    for (int k = 0; k < QUADS; k++) {
        const int own = quads[k].x + quads[k].y + quads[k].z + quads[k].w;
        const int total = warp_scan(own);
        quads[k].x += warp_sum + total - own;
        warp_sum += __shfl_sync(ALL_LANES, total, WARP - 1);
    }
    int tile_sum;
    const int earlier = sum_of_earlier_warps(warp_sum, &tile_sum);
#pragma unroll
    for (int k = 0; k < QUADS; k++) {
        quads[k].x += earlier;
        quads[k].y += quads[k].x;
        quads[k].z += quads[k].y;
        quads[k].w += quads[k].z;
    }
    return tile_sum;
}

__device__ void store_tile(int *out, int n, int tile, const int4 quads[QUADS], int start) {
#pragma unroll
    for (int k = 0; k < QUADS; k++) {
        const int i = place_of(tile, k);
        const int totals[] = {start + quads[k].x, start + quads[k].y, start + quads[k].z,
                              start + quads[k].w};
        if (i + 4 <= n)
            *(int4 *)&out[i] = make_int4(totals[0], totals[1], totals[2], totals[3]);
#pragma unroll
        for (int j = 0; j < 3; j++)
            if (i + 4 > n && i + j < n)
                out[i + j] = totals[j];
    }
}

// One block scans the tiles' sums in place, a long tile of them at a time.
__global__ void scan_sums(int *sums, int count) {
    int start = 0;
    for (int tile = 0; tile * LONG_TILE < count; tile++) {
        int4 quads[QUADS];
        const int tile_sum = scan_tile(quads, sums, count, tile);
        store_tile(sums, count, tile, quads, start);
        start += tile_sum;
        __syncthreads();
    }
}

__global__ void add_sums(int *out, const int *sums, int n) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n && blockIdx.x > 0)
        out[i] += sums[blockIdx.x - 1];
}

// Summing first reads the input twice and writes once. The rungs above read twice and wrote twice.
__global__ void sum_tiles(int *sums, const int *in, int n) {
    int4 quads[QUADS];
    const int tile_sum = scan_tile(quads, in, n, blockIdx.x);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = tile_sum;
}

__global__ void coarsened(int *out, const int *sums, const int *in, int n) {
    int4 quads[QUADS];
    scan_tile(quads, in, n, blockIdx.x);
    store_tile(out, n, blockIdx.x, quads, blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0);
}

// A tile publishes its own sum at once, and the sum of all tiles up to it when it knows that. A
// flag says which. Both are in one word, so no other block can see one without the other.
enum : unsigned long long { IS_OWN_SUM = 1ULL << 32, IS_TOTAL = 2ULL << 32 };

// A warp looks at the 32 tiles before its own, waits until each has published something, and adds
// them up as far back as the nearest total. If there is none, it looks further back.
__device__ int sum_before(volatile unsigned long long *states, int tile) {
    const int lane = threadIdx.x;
    int sum = 0;
    for (int nearest = tile - 1;; nearest -= WARP) {
        unsigned long long state = IS_TOTAL; // Before the first tile, the total is 0.
        while (nearest - lane >= 0 && (state = states[nearest - lane]) == 0)
            continue;
        const unsigned totals = __ballot_sync(ALL_LANES, state >= IS_TOTAL);
        const bool counts = totals == 0 || lane < __ffs(totals);
        sum += __shfl_sync(ALL_LANES, warp_scan(counts ? (int)state : 0), WARP - 1);
        if (totals != 0)
            return sum;
    }
}

// Blocks may start in any order. So each takes its tile's number from a counter, and then only ever
// waits for blocks that are running already.
__global__ void look_back(int *out, unsigned long long *states, const int *in, int n) {
    __shared__ int tile, start;
    if (threadIdx.x == 0)
        tile = (int)atomicAdd(&states[gridDim.x], 1ULL);
    __syncthreads();
    int4 quads[QUADS];
    const int tile_sum = scan_tile(quads, in, n, tile);
    volatile unsigned long long *published = states;
    if (threadIdx.x == 0)
        published[tile] = IS_OWN_SUM | (unsigned)tile_sum;
    const int before = threadIdx.x < WARP ? sum_before(published, tile) : 0;
    if (threadIdx.x == 0) {
        published[tile] = IS_TOTAL | (unsigned)(before + tile_sum);
        start = before;
    }
    __syncthreads();
    store_tile(out, n, tile, quads, start);
}

// The input, the check and the picture.

__device__ int random_height(unsigned place) {
    unsigned bits = place * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return (int)((bits ^ bits >> 13) % 19) - 9;
}

// The steps move along a little each time.
__global__ void fill(int *in, int n, int step) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        in[i] = random_height(i + (unsigned)step * (n / COLUMNS + 1));
}

__global__ void compare(int *wrong, const int *out, const int *in, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && out[i] != in[i] + (i > 0 ? out[i - 1] : 0))
        atomicAdd(wrong, 1);
}

// A random walk strays by about the square root of its length. The area between it and 0 is shaded.
__global__ void draw(float *picture, const int *out, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const float scale = ROWS / (24 * sqrtf(n));
    const float here = scale * out[(long long)x * (n - 1) / COLUMNS];
    const float next = scale * out[(long long)(x + 1) * (n - 1) / COLUMNS];
    const float level = ROWS / 2 - y;
    const bool is_on_curve = level > fminf(here, next) - 1 && level < fmaxf(here, next) + 1;
    const float share = level / here;
    picture[y * COLUMNS + x] = is_on_curve ? 1 : share >= 0 && share < 1 ? 0.2F + 0.45F * share : 0;
}
