// Reverse an array in place, which takes a barrier.
//
//: title A barrier
//: param n = 40, 1 to 100000
//: buffer float data[n]
//: param spacing = 1.0
//: random data 1 to 99 by spacing
//: step reverse over n group n
//: answer data
//: case one-warp 1 n=12
//: case two-warps 1 n=40 seed=2
//: case large 2 n=255 seed=3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 12
//: instructions 500000

// Reverse the n elements of `data`, in place.
//
// There is one block, with a thread for each element. Threads run in any order, so one may
// overwrite an element before another has read it. __syncthreads() makes each thread wait until all
// of its block have got there.
__global__ void reverse(float *data, int n) {
    // BEGIN SOLUTION
    const int i = threadIdx.x;
    const float value = data[n - 1 - i];
    __syncthreads();
    data[i] = value;
    // END SOLUTION
}
