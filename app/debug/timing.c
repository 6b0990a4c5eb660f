#include "debug/timing.h"

#include <string.h>

#include "base/system.h"

static const double publishing_seconds = 0.4;
static const double averaging_seconds = 0.3;

void timing_restart(Timing *timing) {
    timing->tally_count = 0;
    timing->steps = timing->pictures = timing->host_seconds = 0;
    timing->since = now();
}

void timing_record_job(Timing *timing, const Job *job, bool is_first_slice, double seconds) {
    const char *name = job->kind == OPERATION_LAUNCH ? job->kernel.name : job->buffer->name;
    JobTime *tally = timing->tallies;
    const JobTime *end = tally + timing->tally_count;
    while (tally < end && (tally->kind != job->kind || strcmp(tally->name, name) != 0))
        tally++;
    if (tally == timing->tallies + G_N_ELEMENTS(timing->tallies))
        *--tally = (JobTime){OPERATION_LAUNCH, "others", end[-1].calls, end[-1].seconds};
    else if (tally == end)
        timing->tallies[timing->tally_count++] = (JobTime){job->kind, name};
    tally->calls += is_first_slice;
    tally->seconds += seconds;
}

static void record_rate(Timings *shown, const Engine *engine, double rate) {
    Tried latest = {.rate = rate, .is_current = true};
    g_snprintf(latest.name, sizeof latest.name, "%s %s", engine_device(engine)->id,
               engine_rung(engine)->name);
    size_t place = shown->tried_count;
    for (size_t i = 0; i < shown->tried_count; i++) {
        shown->tried[i].is_current = false;
        place = g_str_equal(shown->tried[i].name, latest.name) ? i : place;
    }
    if (place == MAX_TRIED) // Drop the oldest.
        memmove(shown->tried, shown->tried + 1, --place * sizeof latest);
    shown->tried[place] = latest;
    shown->tried_count = MAX(shown->tried_count, place + 1);
}

void timing_record_step(Timing *timing, Engine *engine, bool is_slowed_by_tools) {
    const StepTime *time = &engine_timer(engine)->step;
    timing->steps++;
    if (is_slowed_by_tools)
        return;
    timing->host_seconds += fmax(0, time->wall - time->device.kernel - time->device.transfer);
    const double work = engine_work(engine);
    if (work > 3 * timing->work || 3 * work < timing->work) { // Old rates no longer compare.
        timing->work = work;
        timing->shown.tried_count = 0;
    }
    // The first steps on a device or a rung are often many times slower, and are forgotten at once.
    const double decay = engine_timer(engine)->steps_averaged <= 2
                             ? 0
                             : CLAMP(1 - time->wall / averaging_seconds, 0, 0.98);
    timing->recent_work = decay * timing->recent_work + work;
    timing->recent_kernel_seconds = decay * timing->recent_kernel_seconds + time->device.kernel;
    if (timing->recent_kernel_seconds > 0)
        record_rate(&timing->shown, engine, timing->recent_work / timing->recent_kernel_seconds);
}

void timing_publish(Timing *timing, bool has_drawn, bool at_rest) {
    static const char *const verbs[] = {[OPERATION_LAUNCH] = "",
                                        [OPERATION_CLEAR] = "clear ",
                                        [OPERATION_WRITE] = "upload ",
                                        [OPERATION_READ] = "download "};
    Timings *shown = &timing->shown;
    timing->pictures += has_drawn;
    if (timing->steps == 0 && at_rest)
        timing_restart(timing);
    if (timing->steps == 0 || timing->pictures == 0 ||
        (!at_rest && shown->spent_count > 0 && now() - timing->since < publishing_seconds))
        return;
    shown->steps = timing->steps / timing->pictures;
    shown->spent_count = 0;
    for (const JobTime *tally = timing->tallies; tally < timing->tallies + timing->tally_count;
         tally++) {
        TimeSpent *spent = &shown->spent[shown->spent_count++];
        *spent =
            (TimeSpent){"", tally->kind == OPERATION_LAUNCH ? SPENT_IN_KERNEL : SPENT_IN_TRANSFER,
                        tally->calls / timing->pictures, tally->seconds / timing->pictures};
        g_snprintf(spent->name, sizeof spent->name, "%s%s", verbs[tally->kind], tally->name);
    }
    shown->spent[shown->spent_count++] =
        (TimeSpent){"host and driver", SPENT_ON_HOST, 0, timing->host_seconds / timing->pictures};
    timing_restart(timing);
}
