// A beside C and B above it, so that an entry of C lies where its row and its column cross.
#include <math.h>

#include "matmul/matmul.h"

static const KsKernel matrix_kernel = {&matmul_matrices_program, "draw_matrix"};

#define WHITE KS_RGBA(255, 255, 255, 255)
#define GUIDE KS_RGBA(255, 255, 255, 90)
#define EDGE KS_RGBA(120, 128, 150, 160)

typedef struct {
    const KsBuffer *buffer;
    int32_t rows, columns;
    double largest;
    KsRect place;
} Shown;

static KsBox all_of(Shown shown) {
    return (KsBox){0, 0, shown.columns, shown.rows};
}

static void draw_matrix(KsRun *run, Shown shown, KsBox lit) {
    const uint32_t rows = (uint32_t)shown.rows;
    const uint32_t columns = (uint32_t)shown.columns;
    const KsTexels texels = ks_image(run, (KsImage){shown.place, columns, rows, .in_colour = true});
    KS_LAUNCH(run, &matrix_kernel, ((KsGrid){{texels.width, texels.height}, {32, 8}}), &ks_canvas,
              texels, shown.buffer, ((Block){0, columns}),
              (float)(shown.largest > 0 ? 1 / shown.largest : 1), lit, rows);
    ks_outline(run, shown.place, 1.2, EDGE);
}

static KsRect place_of(Shown shown, KsBox box) {
    const double across = shown.place.width / shown.columns;
    const double down = shown.place.height / shown.rows;
    return (KsRect){shown.place.x + box.x * across, shown.place.y + box.y * down,
                    box.width * across, box.height * down};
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

static void write_counts(KsRun *run, KsRect corner, KsBox tile) {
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

// The sides are to scale, but that none is drawn much shorter than the longest, nor k much longer.
static void draw_matrices(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const Reference *reference = ks_host(run, &matmul_reference);
    const double longest = fmax(matmul->m, matmul->n);
    const double m = fmax(matmul->m / longest, 0.2);
    const double n = fmax(matmul->n / longest, 0.2);
    const double k = fmin(fmax(matmul->k / longest, 0.5), 1);
    const double gap = 0.05 * (1 + k);
    const double inner = k + 1.6 * gap;
    const Shown a = {
        &matmul_a, matmul->m, matmul->k, reference->largest_a, {gap / 2, inner + gap / 2, k, m}};
    const Shown b = {
        &matmul_b, matmul->k, matmul->n, reference->largest_b, {inner - gap / 2, gap, n, k}};
    const Shown c = {
        &matmul_c, matmul->m, matmul->n, 0.8 * reference->largest_c, {b.place.x, a.place.y, n, m}};
    const KsBox tile = matmul_last_tile(run);
    const KsBox rows = {0, tile.y, matmul->k, tile.height};
    const KsBox columns = {tile.x, 0, tile.width, matmul->k};

    ks_world(run, c.place.x + n + gap / 2, c.place.y + m + gap / 2);
    draw_matrix(run, a, rows);
    draw_matrix(run, b, columns);
    draw_matrix(run, c, all_of(c));
    if (tile.width < matmul->n || tile.height < matmul->m)
        draw_reads(run, place_of(a, rows), place_of(b, columns), place_of(c, tile));
    const Shown all[] = {a, b, c};
    for (size_t i = 0; i < KS_COUNT(all); i++)
        ks_text(run, (KsPoint){all[i].place.x, all[i].place.y - gap / 2}, 0, KS_NOTE, "%c  %d × %d",
                "ABC"[i], all[i].rows, all[i].columns);
    write_counts(run, (KsRect){gap / 2, gap, k, k}, tile);
}

static void draw_errors(KsRun *run) {
    const Sample sample = matmul_sample_of(ks_params(run));
    const double worst = ks_observables(run)[MAX_ERROR];
    const double largest = ((const Reference *)ks_host(run, &matmul_reference))->largest_c;
    const double height = fmin(fmax((double)sample.m / sample.n, 0.2), 1.5);
    const double gap = 0.06 * fmax(height, 0.75);
    const Shown errors = {&matmul_errors,
                          (int32_t)sample.rows,
                          (int32_t)sample.columns,
                          0.7 * worst * largest,
                          {gap / 2, 1.5 * gap, 1, height}};
    ks_world(run, 1 + gap, height + 3 * gap);
    draw_matrix(run, errors, all_of(errors));
    const double middle = 0.5 + gap / 2;
    ks_text(run, (KsPoint){middle, 0.75 * gap}, 0.5, KS_TAG,
            "C against doubles: gold is too high, blue too low");
    if (isfinite(worst))
        ks_text(run, (KsPoint){middle, height + 2.2 * gap}, 0.5, KS_NOTE,
                "%s %u × %u entries, off by up to %.2g of the largest",
                sample.rows < sample.m || sample.columns < sample.n ? "A sample of" : "All",
                sample.rows, sample.columns, worst);
}

void matmul_draw(KsRun *run) {
    (((const Matmul *)ks_params(run))->view == VIEW_ERROR ? draw_errors : draw_matrices)(run);
}
