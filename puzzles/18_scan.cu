// Compute running totals in parallel.
//
//: title Scan
//: param n = 24, 1 to 100000
//: buffer float in[n]
//: buffer float out[n]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step scan over BLOCK group BLOCK
//: answer out
//: case small 1 n=13
//: case odd 1 n=101 seed=2
//: case full-block 1 n=256 seed=3 spacing=0.25
//: limit parallel 3 "No thread does the work of many." max_thread_accesses <= 100
//: instructions 500000

#define BLOCK 256

// Set out[i] to in[0] + in[1] + … + in[i], for each i below n.
//
// There is one block of BLOCK threads, and n is at most that. If each element adds the one 1 place
// before it, then the one 2 places before, then 4, and so on, it takes only 8 rounds. In each
// round, a thread must have read before another writes. Shared memory is the place for that.
__global__ void scan(float *out, const float *in, int n) {
    // BEGIN SOLUTION
    __shared__ float totals[BLOCK];
    const int t = threadIdx.x;
    totals[t] = t < n ? in[t] : 0;
    for (int gap = 1; gap < BLOCK; gap *= 2) {
        __syncthreads();
        const float before = t >= gap ? totals[t - gap] : 0;
        __syncthreads();
        totals[t] += before;
    }
    if (t < n)
        out[t] = totals[t];
    // END SOLUTION
}
