// Times ks_sort() on 2^22 random pairs of 32 bits each, as steps of a sim.
//
//     sort_speed DEVICE
#include "base/system.h"
#include "cli/built_ins.h"
#include "core/engine.h"

enum { PAIRS = 1 << 22, WARM_UP_STEPS = 20, STEPS = 200 };

extern const KsProgram lib_chunks_program;
static const KsBuffer keys = {"keys", "", KS_U32, KS_STATE};
static const KsBuffer values = {"values", "", KS_U32, KS_STATE};

static void layout(KsRun *run) {
    ks_shape(run, &keys, KS_SHAPE(PAIRS));
    ks_shape(run, &values, KS_SHAPE(PAIRS));
}

static void start(KsRun *run) {
    uint32_t *both[] = {ks_write(run, &keys), ks_write(run, &values)};
    for (size_t i = 0; i < 2 * (size_t)PAIRS; i++)
        both[i % 2][i / 2] = g_random_int();
}

// Sorting by the one shuffles the other, so no step finds its keys in order.
static void step(KsRun *run) {
    const bool is_odd = ks_step(run) % 2;
    ks_sort(run, is_odd ? &values : &keys, is_odd ? &keys : &values, PAIRS, 32);
}

static void observe(KsRun *run) {
    ks_run_ahead(run, KS_ANY_STEPS);
}

static const KsBuffer *const buffers[] = {&keys, &values};
static const KsRung rungs[] = {{"plain", "", &lib_chunks_program}};
static const KsPreset presets[] = {{"random", "", "", 1}};
static const KsSim sim = {.name = "sort",
                          .params_size = 1,
                          KS_TABLE(presets),
                          KS_TABLE(buffers),
                          .program = &lib_chunks_program,
                          KS_TABLE(rungs),
                          .layout = layout,
                          .start = start,
                          .step = step,
                          .observe = observe};

static void ignore_step(G_GNUC_UNUSED void *listener) {
}

static bool run_until(Engine *engine, uint64_t end, GError **error) {
    bool ok = true;
    while (ok && engine_steps(engine) < end)
        ok = engine_run(engine,
                        (StepRequest){.steps = end - engine_steps(engine),
                                      .seconds = 1,
                                      .on_step = ignore_step},
                        error);
    return ok;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(DeviceRegistry) registry = registry_new();
    g_autoptr(Scene) scene = scene_new(&sim);
    g_autoptr(Engine) engine = engine_new(built_in_context(registry, NULL), scene, NULL,
                                          argc > 1 ? argv[1] : NULL, &error);
    if (!engine || !run_until(engine, WARM_UP_STEPS, &error))
        return (int)error_report(error);
    const double began = now();
    if (!run_until(engine, WARM_UP_STEPS + STEPS, &error))
        return (int)error_report(error);
    printf("%s: %.0f µs a sort\n", engine_device(engine)->id, 1e6 * (now() - began) / STEPS);
    return 0;
}
