// The `profile` subcommand runs one step on simt, or all of a recording's, and prints what each
// kernel's lines did.
#include "base/fault.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/profile_output.h"
#include "cli/startup.h"
#include "cli/subcommands.h"
#include "compile/program_build.h"

static void print_profile(const Profiler *profiler, const Engine *engine, bool json) {
    if (!json && engine_sim(engine)->independent_steps > 0)
        printf("The launches of %s, as simt counts them.\n", engine_sim(engine)->title);
    else if (!json)
        printf("One step of %s%s%s, as simt counts it.\n", engine_sim(engine)->name,
               engine_sim(engine)->rungs_count > 1 ? " with kernel=" : "",
               engine_sim(engine)->rungs_count > 1 ? engine_rung(engine)->name : "");
    json_auto_t *kernels = profile_print_kernels(profiler, json);
    if (json)
        json_set_result(json_pack("{so so sO}", "sim", json_text(engine_sim(engine)->name),
                                  "params", json_settings(engine), "kernels", kernels));
}

static Status run(const Options *options, Supervisor *supervisor) {
    g_autoptr(GError) error = NULL;
    g_auto(Startup) startup = {0};
    if (!startup_open(&startup, options, supervisor, &error))
        return error_report(error);
    G_GNUC_UNUSED g_autoptr(Interrupt) interrupt = interrupt_watch(NULL, NULL);
    if (!engine_reach_step_end(startup.engine, &error))
        return error_report(error);
    const KsRung *chosen = engine_scene(startup.engine)->rung;
    if (chosen &&
        !rung_check(engine_sim(startup.engine), chosen, engine_device(startup.engine), &error))
        return error_report(error);
    g_autoptr(Profiler) profiler = startup.debugger->profiler = profiler_new();
    bool ok = true;
    for (uint32_t i = 0; ok && i < MAX(engine_sim(startup.engine)->independent_steps, 1); i++)
        ok = engine_step(startup.engine, &error);
    startup.debugger->profiler = NULL;
    print_profile(profiler, startup.engine, options->json);
    return ok ? STATUS_DONE : error_report(error);
}

Status cli_profile(const Options *options) {
    if (options->words[1] && is_program_file(options->words[1]))
        return cli_program(options, true);
    g_autoptr(GError) error = NULL;
    if (!options_allow(options,
                       "set preset seed load kernels define json headless time-limit allow-code", 3,
                       &error))
        return error_report(error);
    if (!options->words[1]) {
        (void)refusal(
            &error,
            "name a sim or a sketch, as in 'kernelscope profile matmul --set kernel=shared'");
        return error_report(error);
    }
    Options one_step = *options;
    one_step.words++;
    one_step.device = "simt";
    one_step.steps = "1";
    one_step.headless = TRUE;
    return run_target(&one_step, run);
}
