#include "core/engine_hooks.h"

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool allow_batches(EngineHooks *hooks, const Engine *engine) {
    return true;
}

static bool answer_no(const EngineHooks *hooks) {
    return false;
}

static bool pass_job(EngineHooks *hooks, Engine *engine, const Job *job, bool is_side_job,
                     GError **error) {
    return true;
}

static void ignore_time(EngineHooks *hooks, const Job *job, bool is_first_slice, double seconds) {
}

static bool pass_step(EngineHooks *hooks, Engine *engine, bool is_step, GError **error) {
    return true;
}

static void do_nothing(EngineHooks *hooks, Engine *engine) {
}

static bool run_no_slice(EngineHooks *hooks, Engine *engine) {
    return false;
}
// NOLINTEND(misc-unused-parameters)

const EngineHooks default_engine_hooks = {NULL,       allow_batches, answer_no,   pass_job,
                                          answer_no,  pass_job,      ignore_time, pass_step,
                                          do_nothing, run_no_slice,  do_nothing};
