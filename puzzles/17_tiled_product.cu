// Multiply two matrices, through tiles in shared memory.
//
//: title Tiled product
//: param m = 5, 1 to 1000
//: param n = 7, 1 to 1000
//: param k = 3, 1 to 1000
//: buffer float a[m][k]
//: buffer float b[k][n]
//: buffer float c[m][n]
//: param spacing = 1.0
//: random a 1 to 4 by spacing
//: random b 1 to 4 by spacing
//: step tiled_product over n, m group TILE, TILE
//: answer c
//: case small 1 m=5 n=7 k=3
//: case square 1 m=16 n=16 k=16 seed=2
//: case large 2 m=37 n=50 k=45 seed=3 spacing=0.25
//: limit tiled 4 "A block reads each element that it needs once." a_max_reads <= (n + TILE - 1) / TILE && b_max_reads <= (m + TILE - 1) / TILE
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 100 + 5 * k
//: instructions 3000000

#define TILE 16

// Compute the same product as in the last puzzle, in blocks of TILE by TILE threads.
//
// There, TILE threads of a block each read the same element. Now let the block copy a tile of `a`
// and a tile of `b` into shared memory, use those, and go on to the next two. Nobody may overwrite
// a tile while others still read it.
__global__ void tiled_product(float *c, const float *a, const float *b, int m, int n, int k) {
    // BEGIN SOLUTION
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
    // END SOLUTION
}
