#include "debug/reference_run.h"

#include "debug/replay.h"

// Splits "ID" or "ID/RUNG" into its one or two parts. Returns NULL if the ID is malformed.
static GStrv split_text(const char *text, GError **error) {
    g_auto(GStrv) parts = g_strsplit(*text ? text : " ", "/", 2);
    for (char **part = parts; *part; part++)
        g_strstrip(*part);
    size_t unused = 0;
    return device_id_parse(parts[0], &unused, &unused, error) ? g_steal_pointer(&parts) : NULL;
}

// Returns the rung of that name, or the first if `name` is NULL.
static const KsRung *find_rung(const KsSim *sim, const char *name, GError **error) {
    const int found =
        name ? names_find(NAMES(sim->rungs, sim->rungs_count), name, "kernel", error) : 0;
    return found >= 0 ? &sim->rungs[found] : NULL;
}

bool reference_check_text(const KsSim *sim, const char *text, GError **error) {
    g_auto(GStrv) parts = split_text(text, error);
    return parts && find_rung(sim, parts[1], error);
}

ReferenceRun *reference_new(DeviceRegistry *registry, const KsSim *sim, const char *text,
                            GError **error) {
    g_auto(GStrv) parts = split_text(text, error);
    // A sketch that waits for an edit has none of its rungs yet.
    const KsRung *rung = parts ? find_rung(sim, sim_is_blank(sim) ? NULL : parts[1], error) : NULL;
    const DeviceInfo *device = rung ? registry_find(registry, parts[0], error) : NULL;
    if (!device || !rung_check(sim, rung, device, error))
        return NULL;
    const bool has_choice = sim->rungs_count > 1 || sim_is_blank(sim);
    const ReferenceRun reference = {device, has_choice ? g_strdup(parts[1]) : NULL,
                                    .queue = queue_new((QueueOptions){0})};
    return g_memdup2(&reference, sizeof reference);
}

void reference_free(ReferenceRun *reference) {
    reference_invalidate(reference);
    g_clear_pointer(&reference->buffer_set, buffer_set_free);
    queue_free(reference->queue);
    g_free(reference->min_sizes);
    g_free(reference->rung_name);
    g_free(reference);
}

void reference_invalidate(ReferenceRun *reference) {
    queue_discard(reference->queue);
    g_clear_pointer(&reference->start, snapshot_free);
    reference->is_in_sync = false;
}

static bool use_same_random_numbers(const KsRung *a, const KsRung *b) {
    return a == b || (!a->draws_otherwise && !b->draws_otherwise) ||
           g_strcmp0(a->same_as ? a->same_as : a->name, b->same_as ? b->same_as : b->name) == 0;
}

// Edited kernels are best compared with the originals, which `cpu` runs. Otherwise the fastest
// device will do.
char *reference_suggest(Engine *engine, GError **error) {
    const KsSim *sim = engine_sim(engine);
    const SourceSet *source_set = registry_setup(engine_context(engine)->registry)->source_set;
    const bool prefers_cpu = source_set && !source_set->sketch;
    const char *here = engine_device(engine)->id;
    g_autoptr(GPtrArray) all = registry_all(engine_context(engine)->registry);
    if (prefers_cpu)
        g_ptr_array_insert(all, 0,
                           (void *)registry_find(engine_context(engine)->registry, "cpu", NULL));
    for (unsigned i = 0; i < all->len; i++) {
        const DeviceInfo *device = all->pdata[i];
        if (!g_str_equal(device->id, here) && rung_runs_on(sim->rungs, device) &&
            scene_check_supported(engine_scene(engine), device, NULL))
            return g_strdup(device->id);
    }
    for (const KsRung *rung = sim->rungs; rung < sim->rungs + sim->rungs_count; rung++)
        if (rung != engine_rung(engine) && rung_runs_on(rung, engine_device(engine)) &&
            use_same_random_numbers(rung, engine_rung(engine)))
            return g_strdup_printf("%s/%s", here, rung->name);
    (void)refusal(error, "no other device or kernel can run %s; 'compare %s' runs it twice here",
                  sim->name, here);
    return NULL;
}

static bool has_same_layout(const BufferSet *a, const BufferSet *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->buffers[i].declared != b->buffers[i].declared ||
            !shapes_equal(a->buffers[i].shape, b->buffers[i].shape))
            return false;
    return a->count == b->count;
}

static void name_sides(ReferenceRun *reference, const Engine *engine) {
    const char *ids[] = {engine_device(engine)->id, reference->device->id};
    const KsRung *rungs[] = {engine_rung(engine), reference->rung};
    const bool differ = rungs[0] != rungs[1];
    for (int i = 0; i < 2; i++)
        g_snprintf(reference->names[i].text, sizeof reference->names[i].text, "%s%s%s", ids[i],
                   differ                                  ? "/"
                   : i == 1 && g_str_equal(ids[0], ids[1]) ? " again"
                                                           : "",
                   differ ? rungs[i]->name : "");
}

bool reference_prepare(ReferenceRun *reference, Engine *engine, GError **error) {
    const KsSim *sim = engine_sim(engine);
    if (sim_is_blank(sim))
        return true;
    reference->rung =
        reference->rung_name ? find_rung(sim, reference->rung_name, error) : engine_rung(engine);
    if (!reference->rung)
        return false;
    name_sides(reference, engine);
    if (!use_same_random_numbers(reference->rung, engine_rung(engine)))
        return refusal(error,
                       "the kernels '%s' and '%s' draw different random numbers, so their results "
                       "differ by design; compare one of them on two devices",
                       engine_rung(engine)->name, reference->rung->name);
    Device *device = scene_check_supported(engine_active_scene(engine), reference->device, error)
                         ? registry_open(engine_context(engine)->registry, reference->device, error)
                         : NULL;
    if (!device || !rung_build(device, engine_active_scene(engine), reference->rung, error))
        return false;
    if (reference->buffer_set && has_same_layout(reference->buffer_set, engine_buffer_set(engine)))
        return true;
    reference_invalidate(reference);
    g_clear_pointer(&reference->buffer_set, buffer_set_free);
    g_free(reference->min_sizes);
    reference->min_sizes = g_new0(double, engine_buffer_set(engine)->count);
    reference->buffer_set = buffer_set_like(device, sim, engine_buffer_set(engine), error);
    return reference->buffer_set != NULL;
}

bool reference_begin(ReferenceRun *reference, Engine *engine, GError **error) {
    reference_invalidate(reference);
    reference->start = snapshot_new(scene_copy(engine_active_scene(engine)), engine_steps(engine));
    return snapshot_fill(reference->start, engine_buffer_set(engine), SNAPSHOT_ALL_BUT_SCRATCH,
                         error) &&
           buffer_set_fill(reference->buffer_set, reference->start->contents, error) &&
           engine_queue_step(engine, reference->buffer_set, reference->rung, reference->queue,
                             error);
}

bool reference_advance(ReferenceRun *reference, GError **error) {
    DeviceTime unused = {0};
    return queue_advance(reference->queue, reference->buffer_set, NULL, &unused, error);
}

// Compares the buffers with one role. Only the state and the results are worth comparing: the
// inputs follow from the state, and each rung uses scratch memory in its own way.
static bool compare_role(ReferenceRun *reference, Engine *engine, KsRole role,
                         Diagnostic *diagnostic, GError **error) {
    for (size_t i = 0; !diagnostic->text && i < reference->buffer_set->count; i++) {
        const Buffer *buffer = &engine_buffer_set(engine)->buffers[i];
        if (buffer->declared->role != role)
            continue;
        Mismatch found = {0};
        ShortString values[2];
        if (!buffers_compare(buffer, &reference->buffer_set->buffers[i], reference->tolerance,
                             &found, values, error))
            return false;
        reference->min_sizes[i] = found.min_size;
        if (found.count == 0)
            continue;
        Fault fault = {FAULT_MISMATCH};
        const Replay replay = {reference->buffer_set->device, reference->rung, reference->start,
                               reference->tolerance};
        g_autofree char *kernel =
            reference->rung == engine_rung(engine)
                ? replay_find_kernel(&replay, engine, buffer->declared, &fault)
                : NULL;
        diagnostic_set(diagnostic, fault, buffer->declared, found.first,
                       "%s%s%s%s is %s on %s and %s on %s; %s", kernel ? kernel : "",
                       kernel ? " differs: " : "", buffer->declared->name,
                       shape_index_text(buffer->shape, found.first).text, values[0].text,
                       reference->names[0].text, values[1].text, reference->names[1].text,
                       mismatch_text(found, buffer->shape).text);
    }
    return true;
}

bool reference_compare(ReferenceRun *reference, Engine *engine, Diagnostic *diagnostic,
                       GError **error) {
    if (!reference->start)
        return true;
    reference->is_in_sync = queue_drain(reference->queue, reference->buffer_set, error) &&
                            compare_role(reference, engine, KS_STATE, diagnostic, error) &&
                            compare_role(reference, engine, KS_RESULT, diagnostic, error);
    reference->steps_agreed = diagnostic->text ? 0 : reference->steps_agreed + 1;
    g_clear_pointer(&reference->start, snapshot_free);
    return reference->is_in_sync;
}
