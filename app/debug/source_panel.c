#include "debug/source_panel.h"

#include <math.h>

#include "debug/traced_launch.h"

enum { BUDGET = 1 << 22 }; // In instructions of warps, so that K stays quick.

void source_panel_clear(SourcePanel *panel) {
    source_report_clear(&panel->report);
    run_version_clear(&panel->version);
    panel->report = (SourceReport){.version = panel->report.version + 1};
}

static void count(RungSource *rung, const StepReplay *replay) {
    g_autoptr(TracedLaunch) traced = traced_launch_new(replay, NULL);
    if (!traced)
        return;
    LaunchPlan plan = traced->dry.plan;
    plan.max_instructions = 8 * (uint64_t)BUDGET;
    const unsigned line_count = plan.grid.program->places->len;
    g_autofree Counts *lines = g_new0(Counts, line_count);
    g_autoptr(Launch) launch = count_launch(traced->dry.run, plan, (Budget){BUDGET}, lines, NULL);
    const GroupCoverage coverage = launch ? launch_coverage(launch) : (GroupCoverage){0};
    if (coverage.finished == 0 || coverage.finished < coverage.started)
        return;
    for (unsigned i = 0; i < line_count; i++)
        counts_add(&rung->counts, &lines[i]);
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        rung->counts.of[kind] = (uint64_t)round(
            (double)rung->counts.of[kind] * (double)coverage.groups / (double)coverage.finished);
    rung->has_counts = true;
    rung->are_counts_scaled = coverage.finished < coverage.groups;
}

static RungSource describe_rung(Engine *engine, SimtModules *modules) {
    Device *device = engine_buffer_set(engine)->device;
    RungSource rung = {.rung = short_string(engine_rung(engine)->name),
                       .is_emulated = device_info(device)->is_simt};
    g_autoptr(StepRecord) record = step_record_new(engine, NULL);
    g_auto(StepReplay) replay = {0};
    if (!record || !step_replay_begin(&replay, record, device, modules, NULL) ||
        !step_replay_seek(&replay, record->main_launch, NULL, NULL))
        return rung;
    rung.text = kernel_text_of(device_kernel(device, &replay.launch->kernel, NULL));
    g_strlcpy(rung.kernel, replay.launch->kernel.name, sizeof rung.kernel);
    count(&rung, &replay);
    return rung;
}

void source_panel_refresh(SourcePanel *panel, Engine *engine, SimtModules *modules) {
    SourceReport *report = &panel->report;
    unsigned changes = run_version_changes(&panel->version, engine);
    if (engine_sim(engine)->independent_steps && changes & CHANGED_STEP)
        changes |= CHANGED_PROBLEM; // Each step may launch another kernel.
    if (!report->is_open ||
        !(changes & (CHANGED_PROBLEM | CHANGED_RUNG | CHANGED_SOURCE | CHANGED_DEVICE)))
        return;
    // Two rungs compare only on the same problem and the same device.
    kernel_text_clear(&report->previous.text);
    report->previous = report->rung;
    if (changes & (CHANGED_PROBLEM | CHANGED_DEVICE) || !(changes & CHANGED_RUNG))
        kernel_text_clear(&report->previous.text);
    report->rung = describe_rung(engine, modules);
    report->version++;
    run_version_update(&panel->version, engine);
}

void source_panel_set_time(SourcePanel *panel, const Engine *engine, double seconds) {
    if (panel->report.is_open && panel->version.rung == engine_rung(engine) &&
        panel->version.device == engine_buffer_set(engine)->device)
        panel->report.rung.seconds = seconds;
}
