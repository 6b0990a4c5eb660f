// Heat diffusion in CUDA C. Without an NVIDIA GPU it runs on simt. Drag to warm the plate.
//
//: title Heat diffusion in CUDA C
//: param size = 256, 32 to 8192         "Cells on a side."
//: param rate = 0.2, 0 to 0.3           "How fast heat spreads. Above 0.25 the method blows up."
//: buffer float heat[size][size]        "The temperature."
//: scratch float next[size][size]       "The same, a step later."
//: start draw_rings group 32, 8
//: step diffuse group 32, 8
//: step swap heat, next
//: drag warm group 32, 8
//: view heat 0 to 1

// Each cell moves towards the mean of its four neighbours. It writes to a second buffer, as those
// neighbours are reading its old value at the same time.
__global__ void diffuse(float *next, const float *heat, int size, float rate) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= size || y >= size) // The grid is rounded up to whole blocks.
        return;
    const int i = y * size + x;
    const float around = heat[i - (x > 0)] + heat[i + (x < size - 1)] + heat[i - (y > 0) * size] +
                         heat[i + (y < size - 1) * size];
    next[i] = heat[i] + rate * (around - 4 * heat[i]);
}

// Hot rings round the middle. The narrow ones on the outside are the first to fade.
__global__ void draw_rings(float *heat, int size) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const float distance = hypotf(x - 0.5F * size, y - 0.5F * size) / size;
    if (x < size && y < size)
        heat[y * size + x] = cosf(150 * distance * distance) > 0;
}

__global__ void warm(float *heat, int size, float x, float y, float radius) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < size && row < size && hypotf(column - x, row - y) < radius)
        heat[row * size + column] = 1;
}
