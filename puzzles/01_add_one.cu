// Add one to each element, with a thread for each.
//
//: title Add one
//: param n = 8, 1 to 100000
//: buffer float in[n]
//: buffer float out[n]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step add_one over n group n
//: answer out
//: case small 1 n=8
//: case one 1 n=1 seed=2
//: case full-block 1 n=256 seed=3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8
//: instructions 500000

// Set out[i] to in[i] + 1.
//
// Every thread runs this same function, and they differ only in threadIdx.x. There is one block,
// with exactly one thread for each element, so you need no loop.
//
// Run `kernelscope` on this file, and it is graded each time that you save. The messages call a
// block a group.
__global__ void add_one(float *out, const float *in) {
    // BEGIN SOLUTION
    const int i = threadIdx.x;
    out[i] = in[i] + 1;
    // END SOLUTION
}
