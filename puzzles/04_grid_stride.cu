// Update an array that has more elements than there are threads.
//
//: title Too few threads
//: param n = 45, 1 to 100000
//: buffer float x[n]
//: buffer float y[n]
//: param a = 2.0
//: param blocks = 2, 1 to 100
//: param threads = 8, 1 to 1024
//: param spacing = 1.0
//: random x 1 to 9 by spacing
//: random y 1 to 9 by spacing
//: step grid_stride over blocks * threads group threads
//: answer y
//: case small 1 n=45
//: case few 1 n=3 seed=2 a=5
//: case large 1 n=1001 blocks=3 threads=64 seed=3 a=-3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8 + 6 * n / (blocks * threads)
//: instructions 500000

// Add a * x[i] to y[i], for each i below n.
//
// The grid has gridDim.x blocks, however large n is. So let each thread take an element, and then
// move on by the number of threads in the whole grid.
__global__ void grid_stride(float *y, const float *x, float a, int n) {
    // BEGIN SOLUTION
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] += a * x[i];
    // END SOLUTION
}
