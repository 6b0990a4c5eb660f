// Transpose a matrix, with coalesced accesses and no bank conflicts.
//
//: title Bank conflicts
//: param rows = 5, 1 to 1000
//: param columns = 11, 1 to 1000
//: buffer float in[rows][columns]
//: buffer float out[columns][rows]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step transpose over columns, rows group TILE, TILE
//: answer out
//: case small 1 rows=5 columns=9
//: case whole-tiles 1 rows=32 columns=64 seed=2
//: case large 1 rows=70 columns=41 seed=3 spacing=0.25
//: limit coalesced 2 "A warp reads and writes along rows." max_sectors <= 5
//: limit no-conflicts 1 "The tile is in shared memory, and has no bank conflicts." bank_conflicts == 0 && shared_load_requests > 0
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 12
//: instructions 500000

#define TILE 32

// `in` has `rows` rows and `columns` columns. Set `out` to its transpose, in which they change
// places.
//
// There is a thread for each element of `in`, in blocks of TILE by TILE. Turn each tile round in
// shared memory, so that both the reads and the writes go along rows. Word i of shared memory lies
// in bank i % 32, and a warp's lanes should use different banks.
__global__ void transpose(float *out, const float *in, int rows, int columns) {
    // BEGIN SOLUTION
    __shared__ float tile[TILE][TILE + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    if (top + y < rows && left + x < columns)
        tile[y][x] = in[(top + y) * columns + left + x];
    __syncthreads();
    if (left + y < columns && top + x < rows)
        out[(left + y) * rows + top + x] = tile[x][y];
    // END SOLUTION
}
