#include "support.h"

#include <glib/gstdio.h>
#include <string.h>

#include "../required_devices.h"
#include "core/checkpoint.h"
#include "core/input_reader.h"
#include "core/scene_ini.h"
#include "core/settings.h"

static DeviceRegistry *registry;

void check_worked(bool worked, GError *error, const char *file, int line) {
    if (worked && !error)
        return;
    print_error("%s\n", error ? error->message : "it failed without a message");
    g_clear_error(&error);
    _fail(file, line);
}

void check_refused(bool worked, GError *error, const char *words, const char *file, int line) {
    const bool right =
        !worked && error && error->code == STATUS_REFUSED && strstr(error->message, words);
    if (!right)
        print_error("expected a refusal with \"%s\", but got: %s\n", words,
                    error ? error->message : "no error");
    g_clear_error(&error);
    if (!right)
        _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *what, const char *file,
                int line) {
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%s is %.12g, not within %.3g of %.12g\n", what, value, tolerance, expected);
    _fail(file, line);
}

DeviceRegistry *shared_registry(void) {
    if (!registry)
        registry = registry_new();
    return registry;
}

int close_shared_registry(G_GNUC_UNUSED void **state) {
    g_clear_pointer(&registry, registry_free);
    return 0;
}

EngineContext shared_context(void) {
    return built_in_context(shared_registry(), NULL);
}

const KsSim *built_in_sim(const char *name) {
    const KsSim *sim = NULL;
    assert_works(sim = sim_list_find(&built_in_sims, name, &error));
    return sim;
}

Device *device_or_skip(const char *id) {
    const DeviceInfo *info = registry_find(shared_registry(), id, NULL);
    if (!info && is_required(id))
        fail_msg("KERNELSCOPE_TEST_REQUIRE names %s, which is not there", id);
    if (!info)
        skip();
    Device *device = NULL;
    assert_works(device = registry_open(shared_registry(), info, &error));
    return device;
}

Scene *scene_with(const KsSim *sim, const char *settings) {
    Scene *scene = scene_new(sim);
    assert_works(scene_assign(scene, settings, &error));
    return scene;
}

static void finish_preparing(Engine *engine) {
    while (engine_is_preparing(engine))
        assert_works(engine_advance(engine, &error));
}

Engine *start_scene(const Scene *scene, const char *device_id) {
    Engine *engine = NULL;
    assert_works(engine = engine_new(shared_context(), scene, NULL, device_id, &error));
    g_assert_nonnull(engine);
    finish_preparing(engine);
    return engine;
}

Engine *start_sim(const KsSim *sim, const char *device_id, const char *settings) {
    g_autoptr(Scene) scene = scene_with(sim, settings);
    return start_scene(scene, device_id);
}

Engine *start_ising(const char *device_id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *settings = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return start_sim(built_in_sim("ising"), device_id, settings);
}

void take_steps(Engine *engine, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        assert_works(engine_step(engine, &error));
}

void change_settings(Engine *engine, const char *settings) {
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    assert_works(scene_assign(scene, settings, &error));
    assert_works(engine_change(engine, scene, false, &error));
    finish_preparing(engine);
}

bool runs_rung(const char *device_id, const KsRung *rung) {
    return rung_runs_on(rung, device_info(device_or_skip(device_id)));
}

TempFile *temp_file(const char *extension, const void *contents, gssize size) {
    g_autofree char *pattern = g_strconcat("kernelscope XXXXXX", extension, NULL);
    char *path = NULL;
    assert_true(g_close(g_file_open_tmp(pattern, &path, NULL), NULL));
    assert_true(
        g_file_set_contents_full(path, contents, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

void temp_file_remove(TempFile *path) {
    g_remove(path);
    g_free(path);
}

Scene *scene_with_input(const char *sim, const char *path, const char *settings) {
    Scene *scene = scene_new(built_in_sim(sim));
    assert_works(scene->input = input_file_read(scene, path, &error));
    assert_works(scene_assign(scene, scene->sim->input_settings, &error));
    assert_works(scene_assign(scene, settings, &error));
    return scene;
}

void run_to_end(Engine *engine) {
    while (!engine_has_ended(engine))
        assert_works(engine_advance(engine, &error));
}

void move_to(Engine *engine, const char *device_id) {
    assert_works(engine_move(engine, registry_find(shared_registry(), device_id, NULL), &error));
    finish_preparing(engine);
    assert_string_equal(engine_device(engine)->id, device_id);
}

Engine *save_and_resume(Engine *engine, const char *device_id) {
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "saved.npz", NULL);
    assert_works(checkpoint_save(engine, path, &error));
    g_autoptr(Snapshot) saved = NULL;
    assert_works(saved = checkpoint_load(&built_in_sims, path, NULL, NULL, &error));
    g_assert_nonnull(saved);
    assert_int_equal(g_remove(path), 0);
    assert_int_equal(g_rmdir(folder), 0);
    Engine *resumed = NULL;
    assert_works(resumed = engine_new(shared_context(), saved->scene, saved, device_id, &error));
    g_assert_nonnull(resumed);
    finish_preparing(resumed);
    return resumed;
}

static void slow_down(Device *device, const KsProgram *program, double items) {
    g_autoptr(Source) source = source_load(program->path, source_read_embedded, NULL, NULL);
    g_assert_nonnull(source);
    for (unsigned i = 0; i < source->signatures->len; i++) {
        const Signature *signature = source->signatures->pdata[i];
        Kernel *kernel = NULL;
        assert_works(kernel = device_kernel(device, &(KsKernel){program, signature->name}, &error));
        g_assert_nonnull(kernel);
        kernel->seconds_per_item = SLICE_SECONDS / items;
    }
}

void take_slice(Engine *engine, double items) {
    DeviceInfo *device = (DeviceInfo *)engine_device(engine);
    const KsProgram *program = engine_rung(engine)->program;
    slow_down(engine_buffer_set(engine)->device, program, items);
    if (program->in_doubles && (device->capabilities & KS_NEEDS_DOUBLES))
        slow_down(engine_buffer_set(engine)->device, program->in_doubles, items);
    const uint32_t lanes = device->lanes;
    device->lanes = 0; // Or a GPU would be given enough to fill it.
    assert_works(engine_advance(engine, &error));
    device->lanes = lanes;
    ((StepTimer *)engine_timer(engine))->mean_wall =
        1; // So that a device switch carries the step along.
}

GBytes *read_buffer(Engine *engine, const KsBuffer *buffer) {
    GBytes *contents = NULL;
    assert_works(contents =
                     buffer_read(buffer_set_find(engine_buffer_set(engine), buffer), &error));
    return contents;
}

void assert_same_state(Engine *a, Engine *b) {
    const KsSim *sim = engine_sim(a);
    assert_int_equal(engine_steps(a), engine_steps(b));
    for (size_t i = 0; i < sim->buffers_count; i++) {
        if (!buffer_is_state(sim->buffers[i]))
            continue;
        g_autoptr(GBytes) in_a = read_buffer(a, sim->buffers[i]);
        g_autoptr(GBytes) in_b = read_buffer(b, sim->buffers[i]);
        if (!g_bytes_equal(in_a, in_b))
            fail_msg("'%s' differs between %s and %s, with\n%s", sim->buffers[i]->name,
                     engine_device(a)->id, engine_device(b)->id,
                     scene_to_text(&built_in_sims, engine_scene(b), engine_steps(b)));
    }
    for (size_t i = 0; i < sim->observables_count; i++)
        if (!isnan(engine_observables(a)->values[i]) || !isnan(engine_observables(b)->values[i]))
            assert_near(engine_observables(a)->values[i], engine_observables(b)->values[i], 0);
}

char *read_from_list(const char *path, void *context, char **shown) {
    *shown = g_strdup(path);
    for (const char *const *file = context; *file; file += 2)
        if (g_str_equal(file[0], path))
            return g_strdup(file[1]);
    return NULL;
}

Source *source_of(const char *text) {
    const char *files[] = {"main.cl", text, NULL};
    Source *source = NULL;
    assert_works(source = source_load("main.cl", read_from_list, files, &error));
    g_assert_nonnull(source);
    return source;
}
