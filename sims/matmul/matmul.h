// The matmul sim: the matrix product C = A·B. This header declares what the sim's files share.
// Start reading at matmul.c.
#ifndef MATMUL_MATMUL_H
#define MATMUL_MATMUL_H

#include "kernelscope/sim.h"
#include "matmul/layout.h"

enum { VIEW_MATRICES, VIEW_ERROR };
enum { PLAIN, COALESCED, STRIPS, SHARED, REGISTERS, TENSOR };
enum { MAX_ERROR, GFLOPS };
enum { MAX_MATRIX_SIDE = 1 << 20 };

typedef struct {
    int m, n, k;
    int fill;
    int tile;
    int view;
} Matmul;

// The error's growth is measured on C's top left corner, at depths that double up to k.
enum { CORNER = 16, MAX_DEPTHS = 21 };

// What the host has computed in doubles from A and B, besides the sample's exact entries.
typedef struct {
    double is_known;
    double max_abs_a, max_abs_b, max_abs_c; // Among the entries that the sample involves.
    double corners[MAX_DEPTHS][CORNER][CORNER];
} Reference;

extern const KsProgram matmul_matrices_program;

// The sim's files follow from the bottom up: each uses only those before it. matmul.c, which
// defines the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, and the tiles of C.
extern const KsBuffer matmul_a, matmul_b, matmul_c, matmul_worst, matmul_exact, matmul_reference,
    matmul_corners, matmul_errors;
// Returns the part of C that a step computes. After the last tile, the product starts again.
KsBox matmul_tile_at(const Matmul *matmul, uint64_t step);
// Returns the part of C that the last step computed, or that the first step is about to.
KsBox matmul_last_tile(const KsRun *run);

// accuracy.c: the entries of C that are checked.
Sample matmul_sample_of(const Matmul *matmul);
// Returns the index-th depth at which the corner is measured, or 0 past the last.
uint32_t matmul_depth(const Matmul *matmul, uint32_t index);
// Fills the buffer of errors, with 0 where C is not yet computed, and returns `max_error`.
double matmul_measure_error(KsRun *run);
void matmul_plot(KsRun *run);

// pictures.c: the views of the matrices and of the errors.
void matmul_draw(KsRun *run);

#endif
