#include "user/hot_reload.h"

#include "base/system.h"
#include "user/recording.h"
#include "user/sketch_migration.h"

// A preflight waits for the end of the step to copy the state, but no longer than this.
static const double max_step_wait_seconds = 0.25;

Reloader *reloader_new(UserCode *user_code, Supervisor *supervisor, Debugger *debugger,
                       bool fast_math, SourceSet *seen) {
    Reloader *reloader = g_new(Reloader, 1);
    *reloader =
        (Reloader){user_code, supervisor, debugger,
                   preflight_new(user_code, fast_math, supervisor->folder, supervisor->time_limit),
                   .seen = seen ? source_set_ref(seen) : NULL};
    return reloader;
}

void reloader_free(Reloader *reloader) {
    preflight_free(reloader->preflight);
    g_free(reloader->problem);
    g_clear_pointer(&reloader->seen, source_set_unref);
    g_clear_pointer(&reloader->pending, source_set_unref);
    g_clear_pointer(&reloader->in_preflight, source_set_unref);
    g_clear_pointer(&reloader->first, snapshot_free);
    g_free(reloader);
}

static void replace_source_set(SourceSet **source_set, SourceSet *with) {
    G_GNUC_UNUSED g_autoptr(SourceSet) old = *source_set;
    *source_set = with ? source_set_ref(with) : NULL;
}

static bool differ(const SourceSet *a, const SourceSet *b) {
    g_auto(GStrv) changes = source_set_changes(a, b);
    return changes[0] != NULL;
}

static bool check_columns(const Reloader *reloader, const KsSim *old, const KsSim *sim,
                          GError **error) {
    g_autofree char *before = names_join(NAMES(old->observables, old->observables_count));
    g_autofree char *after = names_join(NAMES(sim->observables, sim->observables_count));
    return !reloader->keeps_columns || reloader->is_waiting || g_str_equal(before, after) ||
           refusal(error,
                   "the results are the columns of --csv, so they cannot change in this run");
}

// Returns the engine's current state, migrated to the sim that is being tested.
static Snapshot *state_for(const Reloader *reloader, Engine *engine, GError **error) {
    g_autoptr(Snapshot) state = engine_snapshot_now(engine, error);
    return state && reloader->user_code->sketch ? sketch_migrate(state, reloader->sim, error)
                                                : g_steal_pointer(&state);
}

static bool begin_preflight(Reloader *reloader, Engine *engine, SourceSet *source_set,
                            GError **error) {
    UserCode *user_code = reloader->user_code;
    const DeviceInfo *device = engine_device(engine);
    replace_source_set(&reloader->seen, source_set);
    reloader->sim = engine_sim(engine);
    if (user_code->sketch && !(reloader->sim = user_code_sketch(user_code, source_set, error)))
        return false;
    if (!check_columns(reloader, engine_sim(engine), reloader->sim, error))
        return false;
    g_autoptr(Snapshot) state =
        reloader->is_waiting ? reloader->opening(reloader->opening_data, reloader->sim, error)
                             : state_for(reloader, engine, error);
    if (!state || !preflight_begin(reloader->preflight, device->id, source_set, state, error))
        return false;
    replace_source_set(&reloader->in_preflight, source_set);
    g_clear_pointer(&reloader->first, snapshot_free);
    reloader->first = reloader->is_waiting ? g_steal_pointer(&state) : NULL;
    return true;
}

// An edited sketch is another KsSim, so it gets another engine.
static bool replace_engine(Reloader *reloader, Engine **engine, const Snapshot *state,
                           GError **error) {
    Engine *next = engine_new(*engine_context(*engine), state->scene, state,
                              engine_device(*engine)->id, error);
    if (!next)
        return false;
    engine_inherit(next, *engine);
    engine_free(*engine);
    *engine = next;
    reloader->is_waiting = false;
    return true;
}

static bool swap_in(Reloader *reloader, Engine **engine, SourceSet *source_set, GError **error) {
    const bool is_sketch = reloader->user_code->sketch != NULL;
    DeviceRegistry *registry = engine_context(*engine)->registry;
    g_autoptr(Snapshot) state = g_steal_pointer(&reloader->first);
    if (is_sketch && !state &&
        !((engine_has_failed(*engine) || engine_reach_step_end(*engine, error)) &&
          (state = state_for(reloader, *engine, error))))
        return false;
    if (!reloader->user_code->secondaries) { // Its programs bring their own source.
        if (!replace_engine(reloader, engine, state, error))
            return false;
        reloader->user_code->current = reloader->sim;
        replace_source_set(&reloader->user_code->loaded, source_set);
        return true;
    }
    g_autoptr(SourceSet) old = NULL;
    replace_source_set(&old, registry_setup(registry)->source_set);
    registry_use_source_set(registry, source_set);
    if (is_sketch ? !replace_engine(reloader, engine, state, error)
                  : !rung_build(engine_buffer_set(*engine)->device, engine_active_scene(*engine),
                                engine_rung(*engine), error)) {
        registry_use_source_set(registry, old);
        return false;
    }
    supervisor_push_source_set(reloader->supervisor, source_set);
    reloader->supervisor->next_snapshot_time = 0;
    return true;
}

static char *describe_edit(const Engine *engine, const SourceSet *before,
                           const SourceSet *source_set) {
    const KsSim *sim = engine_sim(engine);
    g_auto(GStrv) changes = source_set_changes(before, source_set);
    if (g_strv_contains((const char *const *)changes, RECORDING_INDEX))
        return g_strdup("Loaded the program's new launches");
    g_autofree char *names = changes[0] ? g_strjoinv(", ", changes) : g_strdup("the kernels");
    for (const KsRung *rung = sim->rungs;
         !source_set->sketch && rung < sim->rungs + sim->rungs_count; rung++)
        if (changes[0] && !changes[1] && g_str_equal(changes[0], rung->program->path) &&
            rung->program != engine_rung(engine)->program && rung->program != sim->program)
            return g_strdup_printf("Reloaded %s, which is not running; K switches to %s", names,
                                   rung->name);
    return g_strdup_printf("Reloaded %s", names);
}

static Reload reject_edit(Reloader *reloader, GError *why, GError **error) {
    g_free(reloader->problem);
    reloader->problem =
        g_strconcat(reloader->user_code->puzzles->len > 0
                        ? "This save cannot be graded. The picture is that of an earlier one.\n"
                    : !reloader->is_waiting          ? "The last good kernels are still running.\n"
                    : reloader->user_code->recording ? "This program waits for an edit.\n"
                                                     : "This sketch waits for an edit.\n",
                    why->message, NULL);
    g_propagate_error(error, why);
    return RELOAD_FAILED;
}

// Under --check the run finds such a fault itself, leaves the launch out, and shows its trace. So
// it does in a program's new launches, whose faults are the program's and not those of an edit.
static bool is_left_to_check(const Reloader *reloader, const GError *why, bool has_new_launches) {
    const Fault *fault = error_fault(why);
    if (has_new_launches && fault && fault->line > 0 && fault->kind != FAULT_BUILD &&
        fault->kind != FAULT_HANG && fault->kind != FAULT_CRASH)
        return true;
    return reloader->debugger->checking == CHECK_EVERYTHING && fault && fault->line > 0 &&
           (fault->kind == FAULT_OUT_OF_BOUNDS || fault->kind == FAULT_MISALIGNED);
}

static Reload await_result(Reloader *reloader, Engine **engine, double seconds, char **notice,
                           GError **error) {
    GError *why = NULL;
    if (!preflight_has_ended(reloader->preflight, seconds, &why))
        return RELOAD_NOTHING;
    g_autoptr(SourceSet) source_set = g_steal_pointer(&reloader->in_preflight);
    const SourceSet *before = reloader->user_code->loaded
                                  ? reloader->user_code->loaded
                                  : registry_setup(engine_context(*engine)->registry)->source_set;
    g_autofree char *description = describe_edit(*engine, before, source_set);
    g_auto(GStrv) changes = source_set_changes(before, source_set);
    if (why && is_left_to_check(reloader, why,
                                g_strv_contains((const char *const *)changes, RECORDING_INDEX)))
        g_clear_error(&why);
    if (why || !swap_in(reloader, engine, source_set, &why))
        return reject_edit(reloader, why, error);
    engine_restart_timing(*engine);
    debugger_invalidate(reloader->debugger);
    g_clear_pointer(&reloader->problem, g_free);
    *notice = g_steal_pointer(&description);
    return RELOAD_DONE;
}

bool reloader_load(Reloader *reloader, Engine **engine, SourceSet *source_set, GError **error) {
    GError *why = NULL;
    g_autofree char *unused = NULL;
    Reload outcome = begin_preflight(reloader, *engine, source_set, &why)
                         ? RELOAD_NOTHING
                         : reject_edit(reloader, why, error);
    while (outcome == RELOAD_NOTHING)
        outcome = await_result(reloader, engine, RELOADER_SECONDS, &unused, error);
    return outcome == RELOAD_DONE;
}

// Editors save in several operations, so an edit counts once two polls have seen the same files.
static SourceSet *find_stable_edit(Reloader *reloader) {
    g_autoptr(SourceSet) found = user_code_read(reloader->user_code, NULL);
    const bool is_new = found && differ(reloader->seen, found);
    const bool is_stable = is_new && reloader->pending && !differ(reloader->pending, found);
    if (!is_stable)
        reloader->pending_since = now();
    replace_source_set(&reloader->pending, is_new ? found : NULL);
    return is_stable ? g_steal_pointer(&found) : NULL;
}

Reload reloader_poll(Reloader *reloader, Engine **engine, char **notice, GError **error) {
    const double time = now();
    const bool is_edit_ready = reloader->pending && !engine_is_mid_step(*engine) &&
                               time - reloader->pending_since > RELOADER_SECONDS &&
                               !reloader->has_warned_of_cpu;
    if (time < reloader->next_poll && !is_edit_ready)
        return RELOAD_NOTHING;
    reloader->next_poll = time + RELOADER_SECONDS / (reloader->in_preflight ? 4 : 1);
    if (reloader->in_preflight)
        return await_result(reloader, engine, 0, notice, error);
    g_autoptr(SourceSet) edit = find_stable_edit(reloader);
    const bool can_build = engine_device(*engine)->capabilities & KS_NEEDS_COMPILER;
    const bool warns_of_cpu = edit && !can_build && !reloader->has_warned_of_cpu;
    reloader->has_warned_of_cpu = edit && !can_build;
    if (warns_of_cpu)
        *notice = g_strdup(
            "cpu cannot run edited kernels, so this edit waits; B switches to a backend that can");
    if (!edit || !can_build ||
        (engine_is_mid_step(*engine) && time - reloader->pending_since < max_step_wait_seconds))
        return warns_of_cpu ? RELOAD_NOTICE : RELOAD_NOTHING;
    g_clear_pointer(&reloader->pending, source_set_unref);
    GError *why = NULL;
    return begin_preflight(reloader, *engine, edit, &why) ? RELOAD_BEGUN
                                                          : reject_edit(reloader, why, error);
}
