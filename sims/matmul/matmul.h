// The matmul sim: the matrix product C = A·B. This header declares what the sim's files share.
// Start reading at matmul.c.
#ifndef MATMUL_MATMUL_H
#define MATMUL_MATMUL_H

#include "kernelscope/sim.h"
#include "matmul/layout.h"

enum { VIEW_MATRICES, VIEW_ERROR };
enum { PLAIN, COALESCED, STRIPS, SHARED, SPLIT, REGISTERS, TENSOR, WGMMA };
enum { MAX_ERROR, GFLOPS };
enum { MAX_MATRIX_SIDE = 1 << 20, PRODUCT_TIMER = 1 };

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

extern const KsProgram matmul_matrices_program, matmul_plain_program, matmul_coalesced_program,
    matmul_strips_program, matmul_shared_program, matmul_split_program, matmul_registers_program,
    matmul_tensor_program, matmul_wgmma_program, matmul_add_parts_program,
    matmul_non_finite_program;
#define KERNEL(file, name) (&(const KsKernel){&matmul_##file##_program, #name})

// The sim's files follow from the bottom up: each uses only those before it. matmul.c, which
// defines the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, and the tiles of C.
extern const KsBuffer matmul_a, matmul_b, matmul_c, matmul_worst, matmul_exact, matmul_reference,
    matmul_corners, matmul_errors, matmul_a_panels, matmul_b_panels, matmul_partial_sums;
// Returns the part of C that a step computes. After the last tile, the product starts again.
KsBox matmul_tile_at(const Matmul *matmul, uint64_t step);
// Returns the part of C that the last step computed, or that the first step is about to.
KsBox matmul_last_tile(const KsRun *run);

// multiply.c: the launches of each rung, which are timed with PRODUCT_TIMER.
void matmul_shape_scratch_buffers(KsRun *run);
void matmul_multiply(KsRun *run, const KsBuffer *c, Product product);

// accuracy.c: the entries of C that are checked.
Sample matmul_sample_of(const Matmul *matmul);
// Returns the index-th depth at which the corner is measured, or 0 past the last.
uint32_t matmul_depth(const Matmul *matmul, uint32_t index);
// Queues what fills the buffer of errors, with 0 past `last_tile`, where C is not yet computed.
void matmul_find_errors(KsRun *run, KsBox last_tile);
double matmul_max_error(KsRun *run);
void matmul_plot(KsRun *run);

// pictures.c: the views of the matrices and of the errors.
void matmul_draw(KsRun *run);

#endif
