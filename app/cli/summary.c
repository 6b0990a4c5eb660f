#include "cli/summary.h"

#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/json_trace.h"

static json_t *json_timings(const Engine *engine, const Outcome *run, const MainLoopOutcome *loop) {
    const KsSim *sim = engine_sim(engine);
    const double to_mean_ms = 1e3 / (double)run->timed_steps;
    json_t *timings = json_pack(
        "{sI so so so so ss so so}", "steps", (json_int_t)run->timed_steps, "kernel_ms",
        json_number(run->time.device.kernel * to_mean_ms), "transfer_ms",
        json_number(run->time.device.transfer * to_mean_ms), "wall_ms",
        json_number(run->time.wall * to_mean_ms), "rate", json_number(run->work / run->time.wall),
        "unit", sim->rate_unit, "first_frame_ms",
        json_number(loop->first_frame_seconds > 0 ? 1e3 * loop->first_frame_seconds : NAN),
        "switch_ms", json_number(run->switch_seconds > 0 ? 1e3 * run->switch_seconds : NAN));
    if (engine_scene(engine)->input_kind->is_streamed)
        json_object_update_new(
            timings,
            json_pack("{so so so}", "decode_ms", json_number(run->time.decode * to_mean_ms),
                      "upload_ms", json_number(run->time.device.upload * to_mean_ms), "download_ms",
                      json_number(run->time.device.download * to_mean_ms)));
    if (sim->finishes)
        json_object_update_new(
            timings,
            json_pack("{sf sf}", "start_ms", 1e3 * engine_timer(engine)->start.wall, "total_ms",
                      1e3 * (engine_timer(engine)->start.wall + run->time.wall)));
    return timings;
}

void summary_set_result(const Engine *engine, const Outcome *run, const MainLoopOutcome *loop,
                        const TraceReport *trace) {
    const KsSim *sim = engine_sim(engine);
    json_set_result(json_pack(
        "{ss ss sI ss sf so so so so*}", "sim", sim->name, "device", engine_device(engine)->id,
        "step", (json_int_t)engine_steps(engine), "display", loop->display, "fps", loop->fps,
        "params", json_settings(engine), "observables", json_observables(engine), "timings",
        json_timings(engine, run, loop), "trace", trace->trace ? json_trace(trace) : NULL));
}
