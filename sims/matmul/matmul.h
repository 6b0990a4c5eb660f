// What the files of the matrix product share.
#ifndef MATMUL_MATMUL_H
#define MATMUL_MATMUL_H

#include "kernelscope/sim.h"
#include "matmul/layout.h"

enum { VIEW_MATRICES, VIEW_ERROR };
enum { PLAIN, COALESCED, STRIPS, SHARED, REGISTERS, TENSOR };
enum { MAX_ERROR, GFLOPS };

typedef struct {
    int m, n, k;
    int fill;
    int tile;
    int view;
} Matmul;

// The error's growth is measured on C's top left corner, at depths that double up to k.
enum { CORNER = 16, MOST_DEPTHS = 21 };

// What the host has worked out from A and B, beside the exact entries.
typedef struct {
    double is_known;
    double largest_a, largest_b, largest_c; // Among the entries that the sample involves.
    double corners[MOST_DEPTHS][CORNER][CORNER];
} Reference;

extern const KsBuffer matmul_a, matmul_b, matmul_c, matmul_worst, matmul_exact, matmul_reference,
    matmul_corners, matmul_errors;
extern const KsProgram matmul_matrices_program;

// The part of C that the last step worked out, or that the first is about to.
KsBox matmul_last_tile(const KsRun *run);

// accuracy.c
Sample matmul_sample_of(const Matmul *matmul);
uint32_t matmul_depth(const Matmul *matmul, uint32_t index); // 0 past the last.
// Fills in the errors, which are 0 where C is not there yet, and returns `max_error`.
double matmul_measure_error(KsRun *run);
void matmul_plot(KsRun *run);

// pictures.c
void matmul_draw(KsRun *run);

#endif
