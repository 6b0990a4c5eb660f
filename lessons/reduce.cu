// Six ways to add up an array, from one atomic for each number to the speed of memory.
//
//: title Reduction
//: about Each step adds up every pixel of this picture. One thread would take them in turn. Many threads must combine their partial sums, and how they do that decides the speed.
//: param side = 256, 16 to 16384         "The picture's width and height."
//: buffer int numbers[side][side]        "What is added up."
//: result int total
//: result int wrong                      "1 if the total is not the expected one."
//: buffer int expected
//: rate 4e-9 * N "GB/s"
//: preset large "Large enough to keep a GPU busy." side=4096
//: bench side=16384
//: view numbers 0 to 7
//: start fill group 16, 16
//: check clear expected
//: check fill group 16, 16
//
//: rung atomic     "Every thread adds its number to the total, and they all queue for it."
//: step atomic(total, numbers, N) over N group BLOCK
//: rung divergent  "A block adds its numbers in a tree, but most lanes of each warp are idle."
//: step divergent(total, numbers, N) over N group BLOCK
//: rung strided    "The first threads do the work, but their addresses collide in the banks."
//: step strided(total, numbers, N) over N group BLOCK
//: rung sequential "The first threads do the work, on neighbouring addresses."
//: step sequential(total, numbers, N) over N group BLOCK
//: rung shuffles   "A warp adds in its registers, which leaves only one barrier."
//: step shuffles(total, numbers, N) over N group BLOCK
//: rung coarsened  "Each thread first adds up 32 numbers alone, 16 bytes at a time."
//: step coarsened(total, numbers, N) over (N + EACH - 1) / EACH group BLOCK
//
//: check compare over 1
//: assert wrong == 0

#define N (side * side)
#define BLOCK 256
#define WARP 32
#define EACH 32 // The numbers for each thread of `coarsened`.
#define ALL_LANES 0xFFFFFFFF

__global__ void atomic(int *total, const int *numbers, int n) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        atomicAdd(total, numbers[i]);
}

// In each round, half of the sums are added to the other half, so 256 numbers take 8 rounds. Here
// the threads at work are 2, then 4, then 8 apart. Each warp has some, so every warp has to run.
__global__ void divergent(int *total, const int *numbers, int n) {
    __shared__ int sums[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;
    sums[t] = i < n ? numbers[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0)
            sums[t] += sums[t + gap];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

// The same pairs are added, by the first threads of the block, so whole warps have nothing to do.
// But neighbouring lanes now use words that are 2 * gap apart, and those share banks.
__global__ void strided(int *total, const int *numbers, int n) {
    __shared__ int sums[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;
    sums[t] = i < n ? numbers[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        const int at = 2 * gap * t;
        if (at < BLOCK)
            sums[at] += sums[at + gap];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

// The upper half is added to the lower half. Neighbouring lanes use neighbouring words, which lie
// in different banks.
__global__ void sequential(int *total, const int *numbers, int n) {
    __shared__ int sums[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;
    sums[t] = i < n ? numbers[i] : 0;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap)
            sums[t] += sums[t + gap];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

// A shuffle reads another lane's register, so a warp needs neither shared memory nor barriers.
// Lane 0 gets the warp's sum.
__device__ int warp_sum(int sum) {
    for (int gap = WARP / 2; gap > 0; gap /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, gap);
    return sum;
}

// Each warp adds up its lanes, and then the first warp adds up the warps.
__device__ void add_block_to(int *total, int sum) {
    __shared__ int warp_sums[BLOCK / WARP];
    const int t = threadIdx.x;
    sum = warp_sum(sum);
    if (t % WARP == 0)
        warp_sums[t / WARP] = sum;
    __syncthreads();
    if (t < WARP)
        sum = warp_sum(t < BLOCK / WARP ? warp_sums[t] : 0);
    if (t == 0)
        atomicAdd(total, sum);
}

__global__ void shuffles(int *total, const int *numbers, int n) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    add_block_to(total, i < n ? numbers[i] : 0);
}

// Combining sums is overhead, so do it less often: give each thread more numbers. That is called
// thread coarsening. A thread's loads do not depend on one another, so they are all in flight at
// once, which keeps the memory busy.
__global__ void coarsened(int *total, const int *numbers, int n) {
    const int4 *quads = (const int4 *)numbers;
    const int first = blockIdx.x * BLOCK * (EACH / 4) + threadIdx.x;
    int sum = 0;
#pragma unroll
    for (int k = 0; k < EACH / 4; k++) {
        const int i = first + k * BLOCK;
        const int4 quad = i < n / 4 ? quads[i] : make_int4(0, 0, 0, 0);
        sum += quad.x + quad.y + quad.z + quad.w;
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 4)
        sum += numbers[n - 1 - threadIdx.x];
    add_block_to(total, sum);
}

// The input and the check.

// A Julia set that turns a little in each step. Each pixel is counted as it is made, and not by
// reading the array.
__global__ void fill(int *numbers, int *expected, int side, int step) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    const float angle = 2.2F + 0.004F * step;
    const float2 c = make_float2(0.7885F * cosf(angle), 0.7885F * sinf(angle));
    float2 z = make_float2(3.0F * x / side - 1.5F, 3.0F * y / side - 1.5F);
    int turns = 0;
    for (; turns < 21 && z.x * z.x + z.y * z.y < 4; turns++)
        z = make_float2(z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y);
    numbers[y * side + x] = turns / 3;
    if (turns >= 3)
        atomicAdd(expected, turns / 3);
}

__global__ void compare(int *wrong, const int *total, const int *expected) {
    *wrong = *total != *expected;
}
