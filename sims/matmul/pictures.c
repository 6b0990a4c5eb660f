// Draws A beside C and B above it, so that an entry of C lies where its row and its column cross.
// The other view draws C's errors.
#include <math.h>

#include "matmul/matmul.h"

static const KsKernel matrix_kernel = {&matmul_matrices_program, "draw_matrix"};

#define WHITE KS_RGBA(255, 255, 255, 255)
#define GUIDE KS_RGBA(255, 255, 255, 90)
#define EDGE KS_RGBA(120, 128, 150, 160)

typedef struct {
    const KsBuffer *buffer;
    int32_t rows, columns;
    double max_abs;
    KsRect rect;
} MatrixView;

static KsBox whole_box(MatrixView matrix) {
    return (KsBox){0, 0, matrix.columns, matrix.rows};
}

static void draw_matrix(KsRun *run, MatrixView matrix, KsBox highlight) {
    const uint32_t rows = (uint32_t)matrix.rows;
    const uint32_t columns = (uint32_t)matrix.columns;
    const KsTexels texels = ks_image(run, (KsImage){matrix.rect, columns, rows, .in_colour = true});
    KS_LAUNCH(run, &matrix_kernel, ((KsGrid){{texels.width, texels.height}, {32, 8}}), &ks_canvas,
              texels, matrix.buffer, ((Block){0, columns}),
              (float)(matrix.max_abs > 0 ? 1 / matrix.max_abs : 1), highlight, rows);
    ks_outline(run, matrix.rect, 1.2, EDGE);
}

static KsRect world_rect(MatrixView matrix, KsBox box) {
    const double entry_width = matrix.rect.width / matrix.columns;
    const double entry_height = matrix.rect.height / matrix.rows;
    return (KsRect){matrix.rect.x + box.x * entry_width, matrix.rect.y + box.y * entry_height,
                    box.width * entry_width, box.height * entry_height};
}

static void draw_reads(KsRun *run, KsRect rows, KsRect columns, KsRect tile) {
    for (int side = 0; side < 2; side++) {
        const double x = tile.x + side * tile.width;
        const double y = tile.y + side * tile.height;
        ks_line(run, (KsPoint){rows.x + rows.width, y}, (KsPoint){tile.x, y}, 1.5, GUIDE);
        ks_line(run, (KsPoint){x, columns.y + columns.height}, (KsPoint){x, tile.y}, 1.5, GUIDE);
    }
    ks_outline(run, rows, 3, WHITE);
    ks_outline(run, columns, 3, WHITE);
    ks_outline(run, tile, 4.5, WHITE);
}

static void draw_reuse_counts(KsRun *run, KsRect corner, KsBox tile) {
    const Matmul *matmul = ks_params(run);
    const double reads = (double)(tile.width + tile.height) * matmul->k;
    const double terms = (double)tile.width * tile.height * matmul->k;
    const double line = 0.052 * ks_view(run).height;
    const double x = corner.x + corner.width / 2;
    const double y = corner.y + corner.height / 2 - line / 2;
    ks_text(run, (KsPoint){x, y - line}, 0.5, KS_TAG, "C = A·B");
    ks_text(run, (KsPoint){x, y}, 0.5, KS_NOTE, "%d × %d entries need", tile.height, tile.width);
    ks_text(run, (KsPoint){x, y + 0.75 * line}, 0.5, KS_NOTE, "%.0f numbers,", reads);
    ks_text(run, (KsPoint){x, y + 1.5 * line}, 0.5, KS_NOTE, "each used %.0f times",
            2 * terms / reads);
}

// The sides are to scale, except that none is drawn much shorter than the longest, and k is not
// drawn much longer.
static void draw_matrices(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const Reference *reference = ks_host(run, &matmul_reference);
    const double longest = fmax(matmul->m, matmul->n);
    const double m = fmax(matmul->m / longest, 0.2);
    const double n = fmax(matmul->n / longest, 0.2);
    const double k = fmin(fmax(matmul->k / longest, 0.5), 1);
    const double gap = 0.05 * (1 + k);
    const double inner = k + 1.6 * gap;
    const MatrixView a = {
        &matmul_a, matmul->m, matmul->k, reference->max_abs_a, {gap / 2, inner + gap / 2, k, m}};
    const MatrixView b = {
        &matmul_b, matmul->k, matmul->n, reference->max_abs_b, {inner - gap / 2, gap, n, k}};
    const MatrixView c = {
        &matmul_c, matmul->m, matmul->n, 0.8 * reference->max_abs_c, {b.rect.x, a.rect.y, n, m}};
    const KsBox tile = matmul_last_tile(run);
    const KsBox rows = {0, tile.y, matmul->k, tile.height};
    const KsBox columns = {tile.x, 0, tile.width, matmul->k};

    ks_world(run, c.rect.x + n + gap / 2, c.rect.y + m + gap / 2);
    draw_matrix(run, a, rows);
    draw_matrix(run, b, columns);
    draw_matrix(run, c, whole_box(c));
    if (tile.width < matmul->n || tile.height < matmul->m)
        draw_reads(run, world_rect(a, rows), world_rect(b, columns), world_rect(c, tile));
    const MatrixView all[] = {a, b, c};
    for (size_t i = 0; i < KS_COUNT(all); i++)
        ks_text(run, (KsPoint){all[i].rect.x, all[i].rect.y - gap / 2}, 0, KS_NOTE, "%c  %d × %d",
                "ABC"[i], all[i].rows, all[i].columns);
    draw_reuse_counts(run, (KsRect){gap / 2, gap, k, k}, tile);
}

static void draw_errors(KsRun *run) {
    const Sample sample = matmul_sample_of(ks_params(run));
    const double max_error = ks_observables(run)[MAX_ERROR];
    const double max_abs = ((const Reference *)ks_host(run, &matmul_reference))->max_abs_c;
    const double height = fmin(fmax((double)sample.m / sample.n, 0.2), 1.5);
    const double gap = 0.06 * fmax(height, 0.75);
    const MatrixView errors = {&matmul_errors,
                               (int32_t)sample.rows,
                               (int32_t)sample.columns,
                               0.7 * max_error * max_abs,
                               {gap / 2, 1.5 * gap, 1, height}};
    ks_world(run, 1 + gap, height + 3 * gap);
    draw_matrix(run, errors, whole_box(errors));
    const double middle = 0.5 + gap / 2;
    ks_text(run, (KsPoint){middle, 0.75 * gap}, 0.5, KS_TAG,
            "C against doubles: gold is too high, blue too low");
    if (isfinite(max_error))
        ks_text(run, (KsPoint){middle, height + 2.2 * gap}, 0.5, KS_NOTE,
                "%s %u × %u entries, off by up to %.2g of the largest",
                sample.rows < sample.m || sample.columns < sample.n ? "A sample of" : "All",
                sample.rows, sample.columns, max_error);
}

void matmul_draw(KsRun *run) {
    (((const Matmul *)ks_params(run))->view == VIEW_ERROR ? draw_errors : draw_matrices)(run);
}
