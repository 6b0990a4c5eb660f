// Make a table of the products of two lists.
//
//: title Broadcast
//: param rows = 5, 1 to 1000
//: param columns = 11, 1 to 1000
//: buffer float a[rows]
//: buffer float b[columns]
//: buffer float out[rows][columns]
//: param spacing = 1.0
//: random a 1 to 9 by spacing
//: random b 1 to 9 by spacing
//: step broadcast over columns, rows group 8, 4
//: answer out
//: case small 1 rows=5 columns=11
//: case tall 1 rows=13 columns=3 seed=2
//: case large 2 rows=30 columns=45 seed=3 spacing=0.25
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8
//: instructions 500000

// Set the element of `out` in each row and column to a[row] * b[column].
//
// There is a thread for each element of `out`, as in the last puzzle. Many threads read the same
// input, which is safe, as nobody writes it.
__global__ void broadcast(float *out, const float *a, const float *b, int rows, int columns) {
    // BEGIN SOLUTION
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns)
        out[row * columns + column] = a[row] * b[column];
    // END SOLUTION
}
