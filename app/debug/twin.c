#include "debug/twin.h"

#include <string.h>

#include "debug/replay.h"

static bool parse(const KsSim *sim, const char *text, char **id, const KsRung **rung,
                  GError **error) {
    g_auto(GStrv) parts = g_strsplit(*text ? text : " ", "/", 2);
    size_t unused = 0;
    if (!device_id_parse(g_strstrip(parts[0]), &unused, &unused, error))
        return false;
    const int found = parts[1] ? names_find(NAMES(sim->rungs, sim->rungs_count),
                                            g_strstrip(parts[1]), "kernel", error)
                               : 0;
    *id = g_strdup(parts[0]);
    *rung = parts[1] && found >= 0 ? &sim->rungs[found] : NULL;
    return found >= 0;
}

bool twin_check_text(const KsSim *sim, const char *text, GError **error) {
    g_autofree char *id = NULL;
    const KsRung *rung = NULL;
    return parse(sim, text, &id, &rung, error);
}

Twin *twin_new(Catalog *catalog, const KsSim *sim, const char *text, GError **error) {
    g_autofree char *id = NULL;
    const KsRung *rung = NULL;
    const DeviceInfo *device =
        parse(sim, text, &id, &rung, error) ? catalog_find(catalog, id, error) : NULL;
    if (!device || !rung_check(sim, rung ? rung : sim->rungs, device, error))
        return NULL;
    // A sketch has one rung, which an edit replaces.
    const Twin twin = {device, sim->rungs_count > 1 ? rung : NULL,
                       .queue = queue_new((QueueStyle){0})};
    return g_memdup2(&twin, sizeof twin);
}

void twin_free(Twin *twin) {
    twin_lose_track(twin);
    g_clear_pointer(&twin->workspace, workspace_free);
    queue_free(twin->queue);
    g_free(twin->least_sizes);
    g_free(twin);
}

void twin_lose_track(Twin *twin) {
    queue_drop(twin->queue);
    g_clear_pointer(&twin->start, snapshot_free);
    twin->is_level = false;
}

static bool draw_alike(const KsRung *a, const KsRung *b) {
    return a == b || (!a->draws_otherwise && !b->draws_otherwise) ||
           g_strcmp0(a->same_as ? a->same_as : a->name, b->same_as ? b->same_as : b->name) == 0;
}

// An edit is best held against the original, which `cpu` has. Otherwise the fastest will do.
char *twin_suggest(Engine *engine, GError **error) {
    const KsSim *sim = engine_sim(engine);
    const Edition *edition = catalog_setup(engine_context(engine)->catalog)->edition;
    const bool prefers_cpu = edition && !edition->sketch;
    const char *here = engine_device(engine)->id;
    g_autoptr(GPtrArray) all = catalog_all(engine_context(engine)->catalog);
    for (unsigned i = 0; i < all->len; i++) {
        const DeviceInfo *device = all->pdata[prefers_cpu ? (i + all->len - 1) % all->len : i];
        if (!g_str_equal(device->id, here) && rung_runs_on(sim->rungs, device) &&
            scene_check_offered(engine_scene(engine), device, NULL))
            return g_strdup(device->id);
    }
    for (const KsRung *rung = sim->rungs; rung < sim->rungs + sim->rungs_count; rung++)
        if (rung != engine_rung(engine) && rung_runs_on(rung, engine_device(engine)) &&
            draw_alike(rung, engine_rung(engine)))
            return g_strdup_printf("%s/%s", here, rung->name);
    (void)refusal(error, "no other device or kernel can run %s; 'compare %s' runs it twice here",
                  sim->name, here);
    return NULL;
}

static bool has_same_layout(const Workspace *a, const Workspace *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->buffers[i].declared != b->buffers[i].declared ||
            !shapes_equal(a->buffers[i].shape, b->buffers[i].shape))
            return false;
    return a->count == b->count;
}

static void name_sides(Twin *twin, const Engine *engine) {
    const char *ids[] = {engine_device(engine)->id, twin->device->id};
    const KsRung *rungs[] = {engine_rung(engine), twin->rung};
    const bool differ = rungs[0] != rungs[1];
    for (int i = 0; i < 2; i++)
        g_snprintf(twin->names[i].text, sizeof twin->names[i].text, "%s%s%s", ids[i],
                   differ                                  ? "/"
                   : i == 1 && g_str_equal(ids[0], ids[1]) ? " again"
                                                           : "",
                   differ ? rungs[i]->name : "");
}

bool twin_suit(Twin *twin, Engine *engine, GError **error) {
    const KsSim *sim = engine_sim(engine);
    twin->rung = twin->chosen ? twin->chosen : engine_rung(engine);
    name_sides(twin, engine);
    if (!draw_alike(twin->rung, engine_rung(engine)))
        return refusal(error,
                       "the kernels '%s' and '%s' draw different random numbers, so their results "
                       "differ by design; compare one of them on two devices",
                       engine_rung(engine)->name, twin->rung->name);
    Device *device = scene_check_offered(engine_active_scene(engine), twin->device, error)
                         ? catalog_open(engine_context(engine)->catalog, twin->device, error)
                         : NULL;
    if (!device || !build_for(device, engine_active_scene(engine), twin->rung, error))
        return false;
    if (twin->workspace && has_same_layout(twin->workspace, engine_workspace(engine)))
        return true;
    twin_lose_track(twin);
    g_clear_pointer(&twin->workspace, workspace_free);
    g_free(twin->least_sizes);
    twin->least_sizes = g_new0(double, engine_workspace(engine)->count);
    twin->workspace = workspace_like(device, sim, engine_workspace(engine), error);
    return twin->workspace != NULL;
}

bool twin_begin(Twin *twin, Engine *engine, GError **error) {
    twin_lose_track(twin);
    twin->start = snapshot_new(scene_copy(engine_active_scene(engine)), engine_steps(engine));
    return snapshot_fill(twin->start, engine_workspace(engine), KEEP_ALL_BUT_SCRATCH, error) &&
           workspace_fill(twin->workspace, twin->start->contents, error) &&
           engine_queue_step(engine, twin->workspace, twin->rung, twin->queue, error);
}

bool twin_work(Twin *twin, GError **error) {
    DeviceTime unused = {0};
    return queue_advance(twin->queue, twin->workspace, NULL, &unused, error);
}

// Inputs follow from the state, and scratch memory is each rung's own affair.
static bool judge_role(Twin *twin, Engine *engine, KsRole role, Finding *finding, GError **error) {
    for (size_t i = 0; !finding->text && i < twin->workspace->count; i++) {
        const Buffer *buffer = &engine_workspace(engine)->buffers[i];
        if (buffer->declared->role != role)
            continue;
        Mismatch found = {0};
        Word values[2];
        if (!buffers_compare(buffer, &twin->workspace->buffers[i], twin->tolerance, &found, values,
                             error))
            return false;
        twin->least_sizes[i] = found.least_size;
        if (found.count == 0)
            continue;
        Fault fault = {FAULT_MISMATCH};
        const Replay replay = {twin->workspace->device, twin->rung, twin->start, twin->tolerance};
        g_autofree char *kernel =
            twin->rung == engine_rung(engine)
                ? replay_find_kernel(&replay, engine, buffer->declared, &fault)
                : NULL;
        finding_make(
            finding, fault, buffer->declared, found.first, "%s%s%s%s is %s on %s and %s on %s; %s",
            kernel ? kernel : "", kernel ? " differs: " : "", buffer->declared->name,
            shape_index_text(buffer->shape, found.first).text, values[0].text, twin->names[0].text,
            values[1].text, twin->names[1].text, mismatch_text(found, buffer->shape).text);
    }
    return true;
}

bool twin_judge(Twin *twin, Engine *engine, Finding *finding, GError **error) {
    if (!twin->start)
        return true;
    twin->is_level = queue_drain(twin->queue, twin->workspace, error) &&
                     judge_role(twin, engine, KS_STATE, finding, error) &&
                     judge_role(twin, engine, KS_RESULT, finding, error);
    twin->steps_agreed = finding->text ? 0 : twin->steps_agreed + 1;
    g_clear_pointer(&twin->start, snapshot_free);
    return twin->is_level;
}
