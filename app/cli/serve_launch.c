#include "cli/serve_launch.h"

#include "cli/built_ins.h"
#include "cli/json.h"
#include "cli/profile_output.h"
#include "cli/serve_arrays.h"
#include "debug/debugger.h"

enum { MAX_CACHED_FILES = 16 };

// A source, with the tools that hold its builds for simt.
typedef struct {
    char *name, *text;
    KernelFile *file;
    Debugger *debuggers[2]; // Without the checks of --check, and with them.
    Profiler *profiler;
    char *best_device;  // The one that it ran on when none was named, or NULL.
    GHashTable *trials; // The set of "DEVICE KERNEL" that have been launched without a failure.
} CachedFile;

typedef struct {
    Channel *channel;
    DeviceRegistry *registry;
    GQueue files; // Of CachedFile, from the most recently used.
} Launcher;

static void cached_file_free(void *data) {
    CachedFile *cached = data;
    for (size_t i = 0; i < G_N_ELEMENTS(cached->debuggers); i++)
        debugger_free(cached->debuggers[i]);
    profiler_free(cached->profiler);
    kernel_file_free(cached->file);
    g_hash_table_unref(cached->trials);
    g_free(cached->best_device);
    g_free(cached->name);
    g_free(cached->text);
    g_free(cached);
}

// Even a launch that is not checked has guard zones. Without them, a write just past an array would
// go unseen, and could crash a later launch.
static CachedFile *cached_file_new(DeviceRegistry *registry, const char *name, const char *text,
                                   GError **error) {
    KernelFile *file = kernel_file_new(registry, name, text, error);
    if (!file)
        return NULL;
    const CachedFile cached = {
        g_strdup(name),
        g_strdup(text),
        file,
        {debugger_new(registry, CHECK_GUARD_ZONES), debugger_new(registry, CHECK_EVERYTHING)},
        profiler_new(),
        .trials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&cached, sizeof cached);
}

static CachedFile *file_for(Launcher *launcher, const json_t *request, GError **error) {
    const char *name = request_text(request, "file");
    const char *text = request_text(request, "source");
    CachedFile *cached = NULL;
    for (const GList *link = launcher->files.head; link && !cached; link = link->next) {
        CachedFile *other = link->data;
        cached = g_str_equal(other->name, name) && g_str_equal(other->text, text) ? other : NULL;
    }
    if (cached)
        g_queue_remove(&launcher->files, cached);
    else if (!(cached = cached_file_new(launcher->registry, name, text, error)))
        return NULL;
    g_queue_push_head(&launcher->files, cached);
    if (launcher->files.length > MAX_CACHED_FILES)
        cached_file_free(g_queue_pop_tail(&launcher->files));
    return cached;
}

static void describe(const CachedFile *cached, const json_t *request, json_t *reply,
                     GError **error) {
    const Signature *signature =
        kernel_file_find(cached->file, request_text(request, "kernel"), error);
    json_t *parameters = json_array();
    for (unsigned i = 0; signature && i < signature->parameters->len; i++) {
        const KernelParameter *parameter =
            &g_array_index(signature->parameters, KernelParameter, i);
        StructLayout layout;
        json_array_append_new(
            parameters,
            json_pack("{so so sb sb sb sb so?}", "name", json_text(parameter->name), "type",
                      json_text(parameter->type_text), "pointer", parameter->is_pointer, "const",
                      parameter->is_const, "local", parameter->is_local, "image",
                      parameter->is_image, "layout",
                      kernel_file_layout(cached->file, parameter, &layout) ? json_layout(&layout)
                                                                           : NULL));
    }
    json_object_set_new(reply, "parameters", parameters);
}

// Counts the launch in a dry run. That may fail where the launch itself does not, and a fault in
// the kernel is for the launch to report. So a failure only goes in the reply's "why_no_profile".
static void profile(Profiler *profiler, Engine *engine, json_t *reply) {
    g_autoptr(Queue) queue = queue_new((QueueOptions){0});
    g_autoptr(GError) why = NULL;
    BufferSet *buffer_set = engine_buffer_set(engine);
    g_array_set_size(profiler->kernels, 0);
    profiler->time_limit = registry_setup(engine_context(engine)->registry)->heartbeat->time_limit;
    if (engine_queue_step(engine, buffer_set, engine_rung(engine), queue, &why) &&
        profiler_count(profiler, buffer_set, queue_job(queue, 0), &why))
        json_object_set_new(reply, "kernels", profile_print_kernels(profiler, true));
    else
        json_object_set_new(reply, "why_no_profile", json_text(why->message));
}

static bool download(const Engine *engine, const json_t *request, GBytes *shared, GError **error) {
    const BufferSet *buffer_set = engine_buffer_set(engine);
    for (size_t i = 0; i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        const json_t *array = json_array_get(json_object_get(request, "arrays"), i);
        char *place = (char *)g_bytes_get_data(shared, NULL) +
                      MAX(json_integer_value(json_object_get(array, "offset")), 0);
        if (json_is_true(json_object_get(array, "writable")) &&
            !memory_transfer(OPERATION_READ, buffer->memory, place, buffer->size, error))
            return false;
    }
    return true;
}

// Takes the step. A fault that a check finds is no failure, and goes in the reply's "found". A GPU
// misses most stray accesses, so each kernel is tried on simt before its first launch there.
static bool run_step(CachedFile *cached, Debugger *debugger, Engine *engine, json_t *reply,
                     GError **error) {
    g_autofree char *trial =
        g_strjoin(" ", engine_device(engine)->id, engine_sim(engine)->name, NULL);
    debugger_try_on_simt(debugger,
                         g_hash_table_contains(cached->trials, trial) ? TRY_NEVER : TRY_FOR_GPUS);
    if (debugger->check)
        check_restart(debugger->check);
    const bool ok = engine_step(engine, error);
    if (ok)
        g_hash_table_add(cached->trials, g_steal_pointer(&trial));
    Diagnostic *diagnostic = &debugger->diagnostic;
    if (diagnostic->text)
        json_object_set_new(reply, "found", json_fault(&diagnostic->fault, diagnostic->text));
    g_clear_pointer(&diagnostic->record, step_record_unref);
    g_free(diagnostic->text);
    *diagnostic = (Diagnostic){0};
    return ok;
}

static void launch(const Launcher *launcher, CachedFile *cached, const json_t *request,
                   json_t *reply, GError **error) {
    g_autoptr(GBytes) shared = channel_map(launcher->channel, 0, error);
    g_autoptr(ArraySim) arrays =
        shared ? request_array_sim(request, shared, cached->file, error) : NULL;
    if (!arrays)
        return;
    const char *named = json_string_value(json_object_get(request, "device"));
    Debugger *debugger = cached->debuggers[json_is_true(json_object_get(request, "check"))];
    g_autoptr(Scene) scene = scene_new(array_sim_declaration(arrays));
    g_autoptr(Engine) engine = engine_new(built_in_context(launcher->registry, &debugger->hooks),
                                          scene, NULL, named ? named : cached->best_device, error);
    if (!engine || !engine_reach_step_end(engine, error))
        return;
    const DeviceInfo *device = engine_device(engine);
    if (!named && !cached->best_device)
        cached->best_device = g_strdup(device->id);
    const json_t *wants_profile = json_object_get(request, "profile");
    if (json_is_true(wants_profile) || (json_is_null(wants_profile) && device->is_simt))
        profile(cached->profiler, engine, reply);
    const bool ok = run_step(cached, debugger, engine, reply, error) &&
                    download(engine, request, shared, error);
    g_autofree char *warnings = engine_take_warnings(engine);
    json_object_update_new(
        reply, json_pack("{ss so so sb}", "device", device->id, "seconds",
                         json_number(engine_timer(engine)->step.device.kernel), "warnings",
                         json_text_or_null(warnings), "device_lost",
                         !ok && !device_is_responsive(engine_buffer_set(engine)->device)));
}

void serve_launches(Channel *channel, Supervisor *supervisor) {
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_set_unref);
    g_autoptr(DeviceRegistry) registry = registry_new();
    Setup *setup = registry_setup(registry);
    setup->sketch_sources = sources;
    setup->wants_compiler = true;
    setup->heartbeat = &supervisor->crash_state->heartbeat;
    Launcher launcher = {channel, registry, G_QUEUE_INIT};
    for (json_t *request; (request = channel_receive(channel)); json_decref(request)) {
        g_autoptr(GError) error = NULL;
        json_t *reply = json_object();
        CachedFile *cached = file_for(&launcher, request, &error);
        if (cached && request_is(request, "launch"))
            launch(&launcher, cached, request, reply, &error);
        else if (cached)
            describe(cached, request, reply, &error);
        channel_reply(channel, request, reply, error);
    }
    g_queue_clear_full(&launcher.files, cached_file_free);
}
