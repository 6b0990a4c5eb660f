// Add two arrays, with more threads than elements.
//
//: title Too many threads
//: param n = 11, 1 to 100000
//: buffer float a[n]
//: buffer float b[n]
//: buffer float out[n]
//: param spacing = 1.0
//: random a 1 to 9 by spacing
//: random b 10 to 90 by spacing
//: step guard over 64 group 64
//: answer out
//: case small 1 n=11
//: case one 1 n=1 seed=2
//: case full-block 1 n=64 seed=3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8
//: instructions 500000

// Set out[i] to a[i] + b[i], for each i below n.
//
// There is one block of 64 threads, and n may be less. A thread beyond the end must leave the
// arrays alone.
__global__ void guard(float *out, const float *a, const float *b, int n) {
    // BEGIN SOLUTION
    const int i = threadIdx.x;
    if (i < n)
        out[i] = a[i] + b[i];
    // END SOLUTION
}
