// Square each element, with several blocks.
//
//: title Blocks
//: param n = 41, 1 to 100000
//: buffer float in[n]
//: buffer float out[n]
//: param threads = 16, 1 to 1024
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step blocks over n group threads
//: answer out
//: case small 1 n=41
//: case one-block 1 n=5 seed=2
//: case large 2 n=1000 threads=96 seed=3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8
//: instructions 500000

// Set out[i] to the square of in[i], for each i below n.
//
// A block has at most 1,024 threads, so a launch has many blocks. Each has blockDim.x threads, and
// its number is blockIdx.x. threadIdx.x starts from 0 in every block. The last may be only partly
// needed.
__global__ void blocks(float *out, const float *in, int n) {
    // BEGIN SOLUTION
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
    // END SOLUTION
}
