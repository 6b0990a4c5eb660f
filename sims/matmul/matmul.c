// Defines the matmul sim: its tables, and the steps that compute the product C = A·B on a ladder of
// kernels from the textbook's to tensor cores. The launches are in multiply.c.
#include "matmul/matmul.h"

#include <math.h>

enum { MAX_ENTRIES = 1 << 30 };

// A small product would be over before anyone saw it, so with a window it is computed tile by tile.
static double default_tile(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const double entries = (double)matmul->m * matmul->n;
    return ks_is_watched(run) && entries <= 512 * 512
               ? exp2(round(log2(fmax(sqrt(entries) / 8, 1))))
               : 0;
}

static const KsParam params[] = {
    KS_INT(Matmul, m, 192, .min = 1, .max = MAX_MATRIX_SIDE, .restarts = true,
           .help = "Rows of A and of C."),
    KS_INT(Matmul, n, 256, .min = 1, .max = MAX_MATRIX_SIDE, .restarts = true,
           .help = "Columns of B and of C."),
    KS_INT(Matmul, k, 128, .min = 1, .max = MAX_MATRIX_SIDE, .restarts = true,
           .help = "Columns of A and rows of B: the length of each sum."),
    KS_CHOICE(Matmul, fill, FILL_WAVES, .choices = KS_NAMES("waves", "random", "positive"),
              .restarts = true,
              .help = "A and B hold waves, or random numbers from -1 to 1, or from 0 to 1."),
    KS_INT(Matmul, tile, 0, .min = 0, .max = MAX_MATRIX_SIDE, .step = 8, .restarts = true,
           .automatic = default_tile,
           .help = "The side of the part of C that a step works out. 0: all of it."),
    KS_CHOICE(Matmul, view, VIEW_MATRICES, .choices = KS_NAMES("matrices", "error"),
              .cosmetic = true, .help = "A, B and C, or how far C is from a product in doubles."),
};

static const KsPreset presets[] = {
    {"tiles", "C fills tile by tile. Each needs a band of A and a band of B.", "", 1.0 / 16},
    {"200x1000x200", "Long sums: A is 200 by 1000, and B 1000 by 200.", "m=200 k=1000 n=200",
     1.0 / 16},
    {"200x1000x20", "A narrow B leaves few entries, so most of a GPU stands idle.",
     "m=200 k=1000 n=20", 1.0 / 16},
    {"20x1000x200", "And so does a low A.", "m=20 k=1000 n=200", 1.0 / 16},
    {"ladder", "1024 on each side, whole in every step. Press K to climb, and T for the times.",
     "m=1024 n=1024 k=1024 tile=0", 1},
    {"large", "4096 on each side, as in the benchmark. It takes a GPU.",
     "m=4096 n=4096 k=4096 fill=random tile=0", 1},
    {"rounding", "Long sums of positive numbers, and what floats lose in them.",
     "m=96 n=128 k=16384 fill=positive tile=0 view=error", 1.0 / 16},
};

static const KsBuffer *const buffers[] = {&matmul_a,         &matmul_b,           &matmul_c,
                                          &matmul_a_panels,  &matmul_b_panels,    &matmul_exact,
                                          &matmul_reference, &matmul_corners,     &matmul_errors,
                                          &matmul_worst,     &matmul_partial_sums};

static const KsObservable observables[] = {
    [MAX_ERROR] = {"max_error", "The largest difference from doubles, over the largest entry.",
                   "max error", .scientific = true, .in_full = true},
    [GFLOPS] = {"gflops", "GFLOP/s of the last step, by the time of the product's kernels alone.",
                "kernels' GFLOP/s", .whole = true, .in_full = true},
};

static void write_product(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const KsBox tile = matmul_last_tile(run);
    if (ks_step(run) == 0 || tile.x + tile.width < matmul->n || tile.y + tile.height < matmul->m)
        ks_warn(run,
                "C is incomplete, and its other entries are 0; with tile=0, one step computes it");
    ks_save_buffer(run, &matmul_c);
}

static const KsOutput outputs[] = {{".npy", "C, as floats.", write_product}};

// With fewer than 32 large tiles, most of a GPU would be idle.
static bool fills_large_tiles(const void *settings) {
    const KsBox tile = matmul_tile_at(settings, 0);
    return tile.width >= TILE / 4 && tile.height >= TILE / 4 &&
           (double)tile.width * tile.height >= 32 * TILE * TILE;
}

static bool has_long_sums(const void *settings) {
    return ((const Matmul *)settings)->k >= 256;
}

static const KsRung rungs[] = {
    [PLAIN] = {"plain", "A thread for each entry of C.", &matmul_plain_program},
    [COALESCED] = {"coalesced", "Neighbouring threads read neighbouring entries.",
                   &matmul_coalesced_program},
    [STRIPS] = {"strips", "A thread keeps 8 by 16 sums in vectors, as suits a CPU.",
                &matmul_strips_program},
    [SHARED] = {"shared", "A group fetches tiles of A and B once, into shared memory.",
                &matmul_shared_program, KS_NEEDS_GROUPS, .group_size = SHARED_TILE * SHARED_TILE},
    [SPLIT] = {"split", "For a small C: several groups share each long sum.", &matmul_split_program,
               KS_NEEDS_GROUPS, .group_size = SPLIT_THREADS, .suits = has_long_sums},
    [REGISTERS] = {"registers", "Each thread keeps a large tile of sums in its registers.",
                   &matmul_registers_program, KS_NEEDS_GROUPS, .group_size = TILE_THREADS,
                   .suits = fills_large_tiles},
    [TENSOR] = {"tensor", "Tensor cores, with each float split in two to keep its accuracy.",
                &matmul_tensor_program, KS_NEEDS_TENSOR_CORES, .group_size = TENSOR_THREADS,
                .suits = fills_large_tiles},
    [WGMMA] = {"wgmma", "Hopper's tensor cores and copy engine work while the threads do.",
               &matmul_wgmma_program, KS_NEEDS_TENSOR_CORES | KS_NEEDS_WGMMA,
               .group_size = WGMMA_THREADS, .suits = fills_large_tiles},
};

static void layout(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const size_t m = (size_t)matmul->m;
    const size_t n = (size_t)matmul->n;
    const size_t k = (size_t)matmul->k;
    if (m * k > MAX_ENTRIES || k * n > MAX_ENTRIES || m * n > MAX_ENTRIES)
        ks_refuse(run,
                  "a matrix may have up to 2^30 entries, so m=%zu, n=%zu and k=%zu is too large", m,
                  n, k);
    const Sample sample = matmul_sample_of(matmul);
    ks_shape(run, &matmul_a, KS_SHAPE(m, k));
    ks_shape(run, &matmul_b, KS_SHAPE(k, n));
    ks_shape(run, &matmul_c, KS_SHAPE(m, n));
    matmul_shape_scratch_buffers(run);
    ks_shape(run, &matmul_worst, KS_SHAPE(1));
    ks_shape(run, &matmul_exact, KS_SHAPE(sample.rows, sample.columns, 2));
    ks_shape(run, &matmul_errors, KS_SHAPE(sample.rows, sample.columns));
    ks_shape(run, &matmul_reference, KS_SHAPE(sizeof(Reference) / sizeof(double)));
    ks_shape(run, &matmul_corners, KS_SHAPE(MAX_DEPTHS, CORNER, CORNER));
}

static void fill(KsRun *run, const KsBuffer *matrix, uint32_t rows, uint32_t columns) {
    const Matmul *matmul = ks_params(run);
    KS_LAUNCH(run, KERNEL(matrices, fill_matrix), ((KsGrid){{columns, rows}, {32, 8}}), matrix,
              rows, columns, (uint32_t)matmul->fill, (uint32_t)(matrix == &matmul_b),
              ks_random_key(run));
}

static void start(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    fill(run, &matmul_a, (uint32_t)matmul->m, (uint32_t)matmul->k);
    fill(run, &matmul_b, (uint32_t)matmul->k, (uint32_t)matmul->n);
}

// A and B may have come from files, so the reference must be recomputed.
static void resume(KsRun *run) {
    ((Reference *)ks_host(run, &matmul_reference))->is_known = false;
}

static Product product_for(const Matmul *matmul, KsBox tile) {
    const uint32_t n = (uint32_t)matmul->n;
    const uint32_t k = (uint32_t)matmul->k;
    const uint32_t top = (uint32_t)tile.y;
    const uint32_t left = (uint32_t)tile.x;
    return (Product){(uint32_t)tile.height, (uint32_t)tile.width, k, {top * k, k}, {left, n},
                     {top * n + left, n}};
}

// Computes C's corner at each depth with the current rung, for the plot of its error against k.
static void configure(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    Product product = product_for(
        matmul, ks_box_within((KsBox){0, 0, CORNER, CORNER}, (KsBox){0, 0, matmul->n, matmul->m}));
    for (uint32_t i = 0; (product.depth = matmul_depth(matmul, i)) > 0; i++) {
        product.c = (Block){i * CORNER * CORNER, CORNER};
        matmul_multiply(run, &matmul_corners, product);
    }
}

static void step(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const KsBox tile = matmul_tile_at(matmul, ks_step(run));
    if (tile.x == 0 && tile.y == 0 && (tile.width < matmul->n || tile.height < matmul->m))
        ks_clear(run, &matmul_c);
    matmul_multiply(run, &matmul_c, product_for(matmul, tile));
    matmul_find_errors(run, tile);
}

static void measure(KsRun *run) {
    if (ks_step(run) > 0)
        matmul_find_errors(run, matmul_last_tile(run));
}

// Returns the last step's work: a multiplication and an addition for each term.
static double gigaflops(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const KsBox tile = matmul_last_tile(run);
    return 2e-9 * tile.width * tile.height * matmul->k;
}

static void observe(KsRun *run) {
    const double seconds = ks_seconds(run, PRODUCT_TIMER);
    ks_observables(run)[MAX_ERROR] = matmul_max_error(run);
    ks_observables(run)[GFLOPS] = seconds > 0 ? gigaflops(run) / seconds : NAN;
    ks_run_ahead(run, KS_ANY_STEPS);
}

const KsSim matmul_sim = {
    .name = "matmul",
    .title = "Matrix product",
    .help = "C = A·B, from the textbook's kernel up to tensor cores.",
    .about = "C = A·B, with A beside C and B above it. Gold is above zero, and blue below. A "
             "tile of C reads only the two bands that are lit, and the larger it is, the more "
             "use it gets from each number.",
    .tries = KS_NAMES("Change tile, and watch how often each number is used.",
                      "Press 5, then T and K, to climb from the textbook's kernel to tensor "
                      "cores.",
                      "Press V to see the rounding errors."),
    .params_size = sizeof(Matmul),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    .first_inspected = 2,
    KS_TABLE(observables),
    KS_TABLE(outputs),
    .program = &matmul_matrices_program,
    KS_TABLE(rungs),
    .best_on_gpu = WGMMA,
    .best_on_cpu = STRIPS,
    .tolerance = 1e-4,
    .step_name = "step",
    .rate_unit = "GFLOP/s",
    .work = gigaflops,
    .gpu_bench = "m=4096 n=4096 k=4096 fill=random",
    .cpu_bench = "m=512 n=512 k=512 fill=random",
    .sweep = {"fill=random", 2, 10, "gflops max_error"},
    .layout = layout,
    .start = start,
    .resume = resume,
    .configure = configure,
    .step = step,
    .measure = measure,
    .observe = observe,
    .draw = matmul_draw,
    .plot = matmul_plot,
};
