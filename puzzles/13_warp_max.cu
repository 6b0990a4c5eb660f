// Find the largest of each row by shuffles, without shared memory.
//
//: title Shuffles
//: param rows = 4, 1 to 1000
//: buffer float in[rows][32]
//: buffer float largest[rows]
//: param low = 1, -1000 to 1000
//: param spacing = 1.0
//: random in low to low + 98 by spacing
//: step warp_max over rows * 32 group 128
//: answer largest
//: case small 1 rows=3
//: case negative 1 rows=13 low=-200 seed=2 spacing=0.25
//: limit shuffles 2 "A warp loads its row by one request, and uses no shared memory or atomics." global_load_requests <= rows && shared_store_requests + atomics == 0
//: instructions 500000

// Each row of `in` has 32 numbers. Set largest[row] to the largest of them.
//
// There is a thread for each number, in blocks of 128, so a warp has a row. The call
// __shfl_down_sync(0xFFFFFFFF, value, gap) gives a lane the `value` of the lane `gap` above it. All
// 32 lanes must make it together.
__global__ void warp_max(float *largest, const float *in, int rows) {
    // BEGIN SOLUTION
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i / 32 >= rows)
        return;
    float value = in[i];
    for (int gap = 16; gap > 0; gap /= 2)
        value = fmaxf(value, __shfl_down_sync(0xFFFFFFFF, value, gap));
    if (i % 32 == 0)
        largest[i / 32] = value;
    // END SOLUTION
}
