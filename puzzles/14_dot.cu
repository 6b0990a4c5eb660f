// Take the dot product of two long arrays.
//
//: title Dot product
//: param n = 60, 1 to 100000
//: buffer float a[n]
//: buffer float b[n]
//: buffer float total
//: param spacing = 1.0
//: random a 1 to 9 by spacing
//: random b -3 to 9 by spacing
//: step dot over 4 * BLOCK group BLOCK
//: answer total
//: case small 1 n=60
//: case large 2 n=3001 seed=2 spacing=0.25
//: limit few-atomics 2 "Each block adds to the total once." global_atomics <= 4
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 50 + 6 * n / (4 * BLOCK)
//: instructions 500000

#define BLOCK 64

// Add the sum of a[i] * b[i] to *total, which starts as 0.
//
// There are only 4 blocks of BLOCK threads. So each thread adds up several products, each block
// adds up its threads, and then the blocks add to the total. No barrier can join two blocks.
__global__ void dot(float *total, const float *a, const float *b, int n) {
    // BEGIN SOLUTION
    __shared__ float partial[BLOCK];
    const int t = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        sum += a[i] * b[i];
    partial[t] = sum;
    for (int gap = BLOCK / 2; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            partial[t] += partial[t + gap];
    }
    if (t == 0)
        atomicAdd(total, partial[0]);
    // END SOLUTION
}
