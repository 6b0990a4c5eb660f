// Add up each block's elements in a tree.
//
//: title Reduction
//: param n = 150, 1 to 100000
//: buffer float in[n]
//: buffer float sums[(n + BLOCK - 1) / BLOCK]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step block_sum over n group BLOCK
//: answer sums
//: case small 1 n=150
//: case one 1 n=1 seed=2
//: case large 1 n=2047 seed=3 spacing=0.25
//: limit tree 1 "The threads add in a tree, without atomics." atomics == 0
//: limit busy-lanes 1 "The threads at work are neighbours, so idle warps drop out." shared_load_requests <= 30 * ((n + BLOCK - 1) / BLOCK)
//: limit no-conflicts 1 "Neighbouring threads use neighbouring words, which lie in different banks." bank_conflicts == 0
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 50
//: instructions 500000

#define BLOCK 128

// Set sums[b] to the sum of the inputs of block b. There is a thread for each input, in blocks of
// BLOCK, and the last block may have fewer inputs.
//
// One thread would need BLOCK additions in a row. Put the inputs in shared memory, and let half of
// the threads each add two. Then let a quarter do so, and so on. For full marks, neighbouring
// threads should be at work, on neighbouring elements.
__global__ void block_sum(float *sums, const float *in, int n) {
    // BEGIN SOLUTION
    __shared__ float partial[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * BLOCK + t;
    partial[t] = i < n ? in[i] : 0;
    for (int gap = BLOCK / 2; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            partial[t] += partial[t + gap];
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
    // END SOLUTION
}
