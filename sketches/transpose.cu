// Three ways to transpose a matrix. K changes the kernel, X traces it, and U shows its source.
//
//: title Transposing a matrix
//: param size = 512, 32 to 8192          "Rows and columns. A multiple of 32 fills every block."
//: buffer float out[size][size]          "The transpose."
//: buffer float in[size][size]           "The matrix."
//: start fill group 32, 8
//: rung naive  "Reads along rows, and so has to write down columns."
//: step naive group 32, 32
//: rung tiled  "Turns a tile round in shared memory, so both sides go along rows."
//: step tiled group 32, 32
//: rung padded "One more column puts each element of a tile's column in another bank."
//: step padded group 32, 32
//: view out
//: view in

__global__ void naive(float *out, const float *in, int size) {
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int y = blockIdx.y * 32 + threadIdx.y;
    if (x < size && y < size)
        out[x * size + y] = in[y * size + x];
}

__global__ void tiled(float *out, const float *in, int size) {
    __shared__ float tile[32][32];
    const int i = threadIdx.x, j = threadIdx.y;
    const int x = blockIdx.x * 32;
    const int y = blockIdx.y * 32;
    if (x + i < size && y + j < size)
        tile[j][i] = in[(y + j) * size + x + i];
    __syncthreads();
    if (y + i < size && x + j < size)
        out[(x + j) * size + y + i] = tile[i][j];
}

__global__ void padded(float *out, const float *in, int size) {
    __shared__ float tile[32][33];
    const int i = threadIdx.x, j = threadIdx.y;
    const int x = blockIdx.x * 32;
    const int y = blockIdx.y * 32;
    if (x + i < size && y + j < size)
        tile[j][i] = in[(y + j) * size + x + i];
    __syncthreads();
    if (y + i < size && x + j < size)
        out[(x + j) * size + y + i] = tile[i][j];
}

// Waves that grow shorter along the rows, and so down the columns of the transpose.
__global__ void fill(float *in, int size) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < size && y < size)
        in[y * size + x] = roundf(50 + 49 * sinf((40.0F * x * x / size + 6 * y) / size + 0.02F * x));
}
