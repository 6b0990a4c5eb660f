// Convolve an array with a mask, in tiles with a halo.
//
//: title A halo
//: param n = 75, 1 to 100000
//: buffer float in[n]
//: buffer float out[n]
//: buffer float mask[2 * RADIUS + 1]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: random mask 1 to 3 by spacing
//: step halo over n group BLOCK
//: answer out
//: case small 1 n=75
//: case short 1 n=2 seed=2
//: case large 1 n=1025 seed=3 spacing=0.25
//: limit tiled 2 "A block reads its tile once, and little more." in_reads <= n + 4 * RADIUS * (n / BLOCK + 1)
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 40
//: instructions 500000

#define BLOCK 64
#define RADIUS 2

// Set out[i] to the sum of mask[k] * in[i + k - RADIUS], for k from 0 to 2 * RADIUS. Beyond the
// ends of `in`, take zeros.
//
// There is a thread for each element, in blocks of BLOCK. Put a block's inputs in shared memory. It
// needs RADIUS more on each side, which are called the halo.
__global__ void halo(float *out, const float *in, const float *mask, int n) {
    // BEGIN SOLUTION
    __shared__ float tile[BLOCK + 2 * RADIUS];
    const int first = blockIdx.x * BLOCK;
    for (int k = threadIdx.x; k < BLOCK + 2 * RADIUS; k += BLOCK) {
        const int from = first + k - RADIUS;
        tile[k] = from >= 0 && from < n ? in[from] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += mask[k] * tile[threadIdx.x + k];
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = sum;
    // END SOLUTION
}
