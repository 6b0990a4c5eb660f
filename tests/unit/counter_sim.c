#include "counter_sim.h"

extern const KsProgram test_count_program, test_grouped_program;

enum { NONE, TOO_FEW, TOO_MANY, SIGNED, REAL, NO_BUFFER, BUFFER, FLOATS, HOST, STRAY, NAME };

typedef struct {
    int mistake;
} Counter;

static const KsParam params[] = {
    KS_CHOICE(Counter, mistake, NONE, .restarts = true,
              .choices = KS_NAMES("none", "too-few", "too-many", "signed", "real", "no-buffer",
                                  "buffer", "floats", "host", "stray", "name")),
};
static const KsPreset presets[] = {{"default", "", "", 1}};

const KsBuffer counter_cells = {"cells", "", KS_U32, KS_STATE};
static const KsBuffer floats = {"floats", "", KS_F32, KS_SCRATCH};
static const KsBuffer on_host = {"on_host", "", KS_U32, KS_HOST_STATE};
static const KsBuffer stray = {"stray", "", KS_U32, KS_STATE};
static const KsBuffer *const buffers[] = {&counter_cells, &floats, &on_host};

static const KsRung rungs[] = {
    {"plain", "", &test_count_program},
    {"grouped", "", &test_grouped_program, KS_NEEDS_GROUPS, "plain"},
};
static const KsKernel kernels[] = {{&test_count_program, "count"},
                                   {&test_grouped_program, "count_grouped"}};
static const KsKernel missing_kernel = {&test_count_program, "missing"};

static const KsGrid grid = {{COUNTER_WIDTH, COUNTER_HEIGHT, COUNTER_DEPTH}, {4, 3, 2}};
static const uint32_t width = COUNTER_WIDTH, height = COUNTER_HEIGHT, depth = COUNTER_DEPTH;

static void layout(KsRun *run) {
    ks_shape(run, &counter_cells, KS_SHAPE(depth, height, width));
    ks_shape(run, &floats, KS_SHAPE(1));
    ks_shape(run, &on_host, KS_SHAPE(1));
}

static void start(KsRun *run) {
    const int mistake = ((const Counter *)ks_params(run))->mistake;
    const KsBuffer *wrong = mistake == FLOATS ? &floats : mistake == HOST ? &on_host : &stray;
    if (mistake == TOO_FEW)
        KS_LAUNCH(run, kernels, grid, &counter_cells, width, height);
    if (mistake == TOO_MANY)
        KS_LAUNCH(run, kernels, grid, &counter_cells, width, height, depth, depth);
    if (mistake == SIGNED)
        KS_LAUNCH(run, kernels, grid, &counter_cells, width, (int32_t)height, depth);
    if (mistake == REAL)
        KS_LAUNCH(run, kernels, grid, &counter_cells, width, height, (float)depth);
    if (mistake == NO_BUFFER)
        KS_LAUNCH(run, kernels, grid, width, width, height, depth);
    if (mistake == BUFFER)
        KS_LAUNCH(run, kernels, grid, &counter_cells, &counter_cells, height, depth);
    if (mistake == FLOATS || mistake == HOST || mistake == STRAY)
        KS_LAUNCH(run, kernels, grid, wrong, width, height, depth);
    if (mistake == NAME)
        KS_LAUNCH(run, &missing_kernel, grid, &counter_cells);
}

static void step(KsRun *run) {
    KS_LAUNCH(run, &kernels[ks_rung(run)], grid, &counter_cells, width, height, depth);
}

const KsSim counter_sim = {
    .name = "counter",
    .params_size = sizeof(Counter),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    .program = &test_count_program,
    KS_TABLE(rungs),
    .layout = layout,
    .start = start,
    .step = step,
};
