// Three ways to add up an array. K changes the kernel, X traces it, and U shows its source.
//
// Each block adds 256 numbers in shared memory, by halving their count eight times. A step goes on
// launching until one sum is left.
//
//: title Adding up an array
//: param n = 65536, 256 to 67108864      "How many numbers."
//: buffer int numbers[n]
//: scratch int in[n]                     "What a pass adds up."
//: scratch int out[n]                    "A sum for each of its blocks."
//: result int total
//: start fill group 256
//: step copy group 256
//: view numbers
//
//: rung divergent  "Every second, fourth, eighth thread works, so each warp is mostly idle."
//: step for (left = n; left > 1; left = (left + 255) / 256)
//: step     divergent over left group 256
//: step     swap in, out
//: step end
//: step report over 1
//
//: rung strided    "The first threads work, but their addresses collide in the banks."
//: step for (left = n; left > 1; left = (left + 255) / 256)
//: step     strided over left group 256
//: step     swap in, out
//: step end
//: step report over 1
//
//: rung sequential "The first threads work, on neighbouring addresses."
//: step for (left = n; left > 1; left = (left + 255) / 256)
//: step     sequential over left group 256
//: step     swap in, out
//: step end
//: step report over 1

__global__ void divergent(int *out, const int *in, int left) {
    __shared__ int sums[256];
    const int t = threadIdx.x;
    const int i = blockIdx.x * 256 + t;
    sums[t] = i < left ? in[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < 256; gap *= 2) {
        if (t % (2 * gap) == 0)
            sums[t] += sums[t + gap];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void strided(int *out, const int *in, int left) {
    __shared__ int sums[256];
    const int t = threadIdx.x;
    const int i = blockIdx.x * 256 + t;
    sums[t] = i < left ? in[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < 256; gap *= 2) {
        const int at = 2 * gap * t;
        if (at < 256)
            sums[at] += sums[at + gap];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void sequential(int *out, const int *in, int left) {
    __shared__ int sums[256];
    const int t = threadIdx.x;
    const int i = blockIdx.x * 256 + t;
    sums[t] = i < left ? in[i] : 0;
    __syncthreads();
    for (int gap = 128; gap > 0; gap /= 2) {
        if (t < gap)
            sums[t] += sums[t + gap];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void fill(int *numbers, int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        numbers[i] = i * 2654435761U >> 29;
}

// The passes overwrite their input, so they work on a copy.
__global__ void copy(int *in, const int *numbers, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        in[i] = numbers[i];
}

__global__ void report(int *total, const int *in) {
    *total = in[0];
}
