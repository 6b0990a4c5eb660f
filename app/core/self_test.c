#include "core/self_test.h"

#include <string.h>

#include "compile/disk_cache.h"
#include "core/engine.h"
#include "core/scene_ini.h"
#include "core/settings.h"

static const char passed[] = "passed";

static Scene *small_case(const SelfTestCase *test, const Scene *scene, const KsRung *rung) {
    g_autoptr(Scene) small = scene_new(scene->sim);
    g_auto(GStrv) inherited = split_words(test->inherited);
    small->rung = rung;
    bool ok = scene_assign(small, test->settings, NULL);
    for (char **name = inherited; ok && *name; name++) {
        const size_t setting = (size_t)setting_find(scene->sim, *name, NULL);
        ok = scene_set(small, *name, setting_text(scene, setting).text, NULL);
    }
    return ok ? g_steal_pointer(&small) : NULL;
}

// Returns all that the test's result depends on, except for the device: the settings and the
// kernels' source. Returns NULL if any of that source is the user's.
static char *cache_key_for(const Setup *setup, const Scene *small, const char *settings) {
    g_autoptr(Source) shared =
        source_set_source(setup->source_set, small->sim->program, NULL, NULL);
    g_autoptr(Source) own = source_set_source(setup->source_set, small->rung->program, NULL, NULL);
    return shared && own && !shared->is_user_code && !own->is_user_code
               ? g_strconcat(settings, shared->text, own->text, NULL)
               : NULL;
}

static Engine *run_on(EngineContext context, const char *device_id, const Scene *small,
                      unsigned steps) {
    g_autoptr(Engine) engine = engine_new(context, small, NULL, device_id, NULL);
    bool ok = engine && engine_rung(engine) == small->rung && engine_reach_step_end(engine, NULL);
    for (unsigned step = 0; ok && step < steps; step++)
        ok = engine_step(engine, NULL);
    return ok ? g_steal_pointer(&engine) : NULL;
}

// Compares the state and the results. Each rung uses scratch memory in its own way, and the inputs
// follow from the state. Returns `passed`, a description of the mismatch, or NULL on failure.
static char *compare(const Engine *tested, const Engine *reference) {
    const double tolerance = rung_tolerance(engine_sim(tested), engine_rung(tested));
    for (size_t i = 0; i < engine_buffer_set(tested)->count; i++) {
        const Buffer *buffer = &engine_buffer_set(tested)->buffers[i];
        const KsRole role = buffer->declared->role;
        Mismatch mismatch = {0};
        ShortString values[2];
        if ((role == KS_STATE || role == KS_RESULT) &&
            !buffers_compare(buffer, &engine_buffer_set(reference)->buffers[i], tolerance,
                             &mismatch, values, NULL))
            return NULL;
        if (mismatch.count > 0)
            return g_strdup_printf("%s%s is %s there and %s on cpu", buffer->declared->name,
                                   shape_index_text(buffer->shape, mismatch.first).text,
                                   values[0].text, values[1].text);
    }
    return g_strdup(passed);
}

// Returns NULL if the case could not be run, as when memory is short. The rung may still be right.
static char *run_test(const EngineContext *context, const DeviceInfo *device, const Scene *small,
                      unsigned steps) {
    const DeviceInfo *cpu = registry_find(context->registry, "cpu", NULL);
    g_autoptr(Scene) on_cpu = scene_copy(small);
    on_cpu->rung = rung_runs_on(small->rung, cpu) ? small->rung : small->sim->rungs;
    const EngineContext untested = {context->registry, context->sims};
    g_autoptr(Engine) tested = run_on(untested, device->id, small, steps);
    g_autoptr(Engine) reference = tested ? run_on(untested, cpu->id, on_cpu, steps) : NULL;
    return reference ? compare(tested, reference) : NULL;
}

char *self_test_rung(const EngineContext *context, const DeviceInfo *device, const Scene *scene,
                     const KsRung *rung) {
    const Setup *setup = registry_setup(context->registry);
    const BuiltInSim *entry = sim_list_entry(context->sims, scene->sim);
    const SelfTestCase *test = entry ? &entry->self_test : NULL;
    if (!test || !(device->capabilities & KS_NEEDS_COMPILER) || device->is_simulator ||
        setup->defines || setup->fast_math)
        return NULL;
    g_autoptr(Scene) small = small_case(test, scene, rung);
    g_autofree char *settings = small ? scene_to_text(context->sims, small, 0) : NULL;
    GHashTable *seen = registry_record(context->registry, device)->passed_self_tests;
    if (!settings || g_hash_table_contains(seen, settings))
        return NULL;
    g_autofree char *cache_key = cache_key_for(setup, small, settings);
    g_autofree char *target =
        g_strjoin(" ", "self-test", KERNELSCOPE_VERSION, device->name, device->driver, NULL);
    g_autoptr(GBytes) cached = cache_key ? cache_load(target, cache_key) : NULL;
    g_autofree char *result =
        cached      ? g_strndup(g_bytes_get_data(cached, NULL), g_bytes_get_size(cached))
        : cache_key ? run_test(context, device, small, test->steps)
                    : NULL;
    g_autoptr(GBytes) fresh = result && !cached ? g_bytes_new(result, strlen(result)) : NULL;
    if (fresh)
        cache_store(target, cache_key, fresh);
    if (result && !g_str_equal(result, passed))
        return g_steal_pointer(&result);
    g_hash_table_add(seen, g_steal_pointer(&settings));
    return NULL;
}
