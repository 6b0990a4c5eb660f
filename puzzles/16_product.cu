// Multiply two matrices.
//
//: title Matrix product
//: param m = 5, 1 to 1000
//: param n = 7, 1 to 1000
//: param k = 3, 1 to 1000
//: buffer float a[m][k]
//: buffer float b[k][n]
//: buffer float c[m][n]
//: param spacing = 1.0
//: random a 1 to 4 by spacing
//: random b 1 to 4 by spacing
//: step product over n, m group 16, 16
//: answer c
//: case small 1 m=5 n=7 k=3
//: case square 1 m=16 n=16 k=16 seed=2
//: case large 2 m=37 n=50 k=45 seed=3 spacing=0.25
//:
//: limit parallel 1 "No thread does the work of many." max_thread_accesses <= 8 + 4 * k
//: instructions 3000000

// `a` has m rows and k columns, and `b` has k rows and n columns. Set `c` to their product: each
// element is the dot product of a row of `a` and a column of `b`.
//
// There is a thread for each element of `c`, with x for its column and y for its row.
__global__ void product(float *c, const float *a, const float *b, int m, int n, int k) {
    // BEGIN SOLUTION
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
    // END SOLUTION
}
