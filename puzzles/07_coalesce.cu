// Double each element, so that a warp uses neighbouring addresses.
//
//: title Coalescing
//: param n = 150, 1 to 100000
//: buffer float in[n]
//: buffer float out[n]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step coalesce over (n + EACH - 1) / EACH group 32
//: answer out
//: case small 1 n=150
//: case large 1 n=2001 seed=2 spacing=0.25
//: limit coalesced 2 "A warp uses all of each sector that it touches." excess_sectors == 0
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 6 * EACH
//: instructions 500000

#define EACH 4

// Set out[i] to 2 * in[i], for each i below n.
//
// Each block is one warp of 32 threads, and has 32 * EACH elements to do. Memory is fetched in
// sectors of 32 bytes. If the lanes use 32 neighbouring floats at the same time, that is 4 sectors.
// So which EACH elements should a thread take?
__global__ void coalesce(float *out, const float *in, int n) {
    // BEGIN SOLUTION
    for (int k = 0; k < EACH; k++) {
        const int i = (blockIdx.x * EACH + k) * 32 + threadIdx.x;
        if (i < n)
            out[i] = 2 * in[i];
    }
    // END SOLUTION
}
