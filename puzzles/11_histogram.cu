// Count how often each value occurs, with atomics.
//
//: title Atomics
//: param n = 60, 1 to 100000
//: buffer int in[n]
//: buffer int counts[BINS]
//: random in 0 to BINS - 1
//: step histogram over n group BLOCK
//: answer counts
//: case small 1 n=60
//: case large 2 n=3001 seed=2
//: limit private 2 "A block adds to each global count at most once." global_atomics <= BINS * (n + BLOCK - 1) / BLOCK
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 40
//: instructions 500000

#define BLOCK 128
#define BINS 10

// Each input is from 0 to BINS - 1. Set counts[v] to how many of them are v. It starts as zeros.
//
// There is a thread for each input, in blocks of BLOCK. If two threads do counts[v]++ at once, one
// update is lost, but atomicAdd(&counts[v], 1) loses none. For full marks, let each block count in
// shared memory first.
__global__ void histogram(int *counts, const int *in, int n) {
    // BEGIN SOLUTION
    __shared__ int own[BINS];
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (threadIdx.x < BINS)
        own[threadIdx.x] = 0;
    __syncthreads();
    if (i < n)
        atomicAdd(&own[in[i]], 1);
    __syncthreads();
    if (threadIdx.x < BINS)
        atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
    // END SOLUTION
}
