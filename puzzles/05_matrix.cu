// Mirror a matrix, with blocks in two dimensions.
//
//: title Two dimensions
//: param rows = 5, 1 to 1000
//: param columns = 11, 1 to 1000
//: buffer float in[rows][columns]
//: buffer float out[rows][columns]
//: param spacing = 1.0
//: random in 1 to 9 by spacing
//: step matrix over columns, rows group 8, 4
//: answer out
//: case small 1 rows=5 columns=11
//: case tall 1 rows=13 columns=3 seed=2
//: case large 2 rows=30 columns=45 seed=3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8
//: instructions 500000

// Copy `in` to `out`, with each row reversed from left to right.
//
// The blocks and the grid have a y as well as an x. Take x for the column and y for the row. A
// matrix lies in memory row after row, so an element is at row * columns + column.
__global__ void matrix(float *out, const float *in, int rows, int columns) {
    // BEGIN SOLUTION
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns)
        out[row * columns + column] = in[row * columns + columns - 1 - column];
    // END SOLUTION
}
