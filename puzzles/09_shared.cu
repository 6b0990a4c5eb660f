// Add up each element and the two before it, through shared memory.
//
//: title Shared memory
//: param n = 40, 1 to 100000
//: buffer float in[n]
//: buffer float out[n]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step window over n group BLOCK
//: answer out
//: case small 1 n=13
//: case full-block 2 n=64 seed=2 spacing=0.25
//: limit read-once 2 "Each input is read once." in_max_reads <= 1
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 20
//: instructions 500000

#define BLOCK 64

// Set out[i] to in[i - 2] + in[i - 1] + in[i], for each i below n. Before the start, take zeros.
//
// There is one block of BLOCK threads, and n is at most that. Three threads need each input, but it
// may be read only once. An array that is declared `__shared__ float tile[BLOCK]` is one that the
// whole block sees.
__global__ void window(float *out, const float *in, int n) {
    // BEGIN SOLUTION
    __shared__ float tile[BLOCK];
    const int i = threadIdx.x;
    if (i < n)
        tile[i] = in[i];
    __syncthreads();
    if (i < n)
        out[i] = (i >= 2 ? tile[i - 2] : 0) + (i >= 1 ? tile[i - 1] : 0) + tile[i];
    // END SOLUTION
}
