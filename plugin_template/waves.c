// A whole sim as a plug-in: waves on a drum. It declares what it has, and says what to launch.
#include <kernelscope/sim.h>

typedef struct {
    int size;
    double stiffness;
} Waves;

static const KsParam params[] = {
    KS_INT(Waves, size, 256, .min = 16, .max = 8192, .restarts = true, .help = "Cells on a side."),
    KS_REAL(Waves, stiffness, 0.25, .min = 0, .max = 0.5, .step = 0.05,
            .help = "The square of the cells that a wave crosses in a step."),
};

static const KsPreset presets[] = {{"drum", "One pluck, off the middle.", "", 2}};

static const KsBuffer now = {"now", "Each cell's height.", KS_F32, KS_STATE};
static const KsBuffer before = {"before", "The same, a step ago.", KS_F32, KS_STATE};
static const KsBuffer heard = {"heard", "The height in the middle.", KS_F32, KS_RESULT};
static const KsBuffer *const buffers[] = {&now, &before, &heard};

static const KsObservable observables[] = {{"height", "In the middle of the drum.", "h"}};

extern const KsProgram waves_plain_program; // The build makes this of kernels/waves/plain.cl.
static const KsRung rungs[] = {{"plain", "A thread for each cell.", &waves_plain_program}};
#define KERNEL(name) (&(const KsKernel){&waves_plain_program, #name})

static int32_t size_of(const KsRun *run) {
    return ((const Waves *)ks_params(run))->size;
}

static KsGrid each_cell(const KsRun *run) {
    return (KsGrid){{size_of(run), size_of(run)}, {16, 8}};
}

static void layout(KsRun *run) {
    ks_shape(run, &now, KS_SHAPE(size_of(run), size_of(run)));
    ks_shape(run, &before, KS_SHAPE(size_of(run), size_of(run)));
    ks_shape(run, &heard, KS_SHAPE(1));
}

static void pluck(KsRun *run, double x, double y) {
    KS_LAUNCH(run, KERNEL(pluck), each_cell(run), &now, &before, size_of(run), (float)x, (float)y);
}

static void start(KsRun *run) {
    pluck(run, 0.3 * size_of(run), 0.4 * size_of(run));
}

static void drag(KsRun *run, const KsStroke *stroke) {
    if (stroke->begins)
        pluck(run, stroke->to_x, stroke->to_y);
}

static void measure(KsRun *run) {
    KS_LAUNCH(run, KERNEL(listen), (KsGrid){{1}}, &heard, &now, size_of(run));
}

static void step(KsRun *run) {
    const Waves *waves = ks_params(run);
    KS_LAUNCH(run, KERNEL(advance), each_cell(run), &before, &now, size_of(run),
              (float)waves->stiffness);
    ks_swap(run, &now, &before);
    measure(run);
}

static void observe(KsRun *run) {
    ks_observables(run)[0] = *(const float *)ks_host(run, &heard);
}

static void draw(KsRun *run) {
    const uint32_t size = (uint32_t)size_of(run);
    ks_world(run, size, size);
    const KsTexels texels = ks_image(run, (KsImage){{0, 0, size, size}, size, size});
    const KsGrid grid = {{texels.width, texels.height}, {16, 8}};
    KS_LAUNCH(run, KERNEL(shade), grid, &ks_canvas, texels, &now, size_of(run));
}

static void plot(KsRun *run) {
    ks_plot(run, (KsAxis){"step"}, (KsAxis){"height"});
    ks_history(run, KS_STEP_NUMBER, 0, NULL);
}

static const KsSim waves_sim = {
    .name = "waves",
    .title = "Waves on a drum",
    .help = "The wave equation, with fixed edges.",
    .params_size = sizeof(Waves),
    KS_TABLE(params),
    KS_TABLE(presets),
    KS_TABLE(buffers),
    KS_TABLE(observables),
    .program = &waves_plain_program,
    KS_TABLE(rungs),
    .tolerance = 1e-5,
    .step_name = "step",
    .tool_help = "pluck the skin",
    .rate_unit = "steps/s",
    .layout = layout,
    .start = start,
    .step = step,
    .measure = measure,
    .observe = observe,
    .draw = draw,
    .plot = plot,
    .drag = drag,
};

KS_PLUGIN(waves_sim);
