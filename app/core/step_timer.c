#include "core/step_timer.h"

#include <glib.h>

static const double averaging_seconds = 0.3;

// The weight of a video's latest step. It is small, to keep the panel's figures steady.
static const double video_weight = 0.08;

void step_time_add(StepTime *sum, const StepTime *time) {
    sum->device.kernel += time->device.kernel;
    sum->device.transfer += time->device.transfer;
    sum->device.upload += time->device.upload;
    sum->device.download += time->device.download;
    sum->wall += time->wall;
    sum->decode += time->decode;
}

// The first steps on a device are often many times slower, so each replaces the average.
void step_timer_add(StepTimer *timer, bool is_video) {
    const StepTime *time = &timer->step;
    const bool is_warming_up = timer->steps_averaged++ < (is_video ? 3 : 2);
    const double weight = is_warming_up ? 1
                          : is_video    ? video_weight
                                        : CLAMP(time->wall / averaging_seconds, 0.02, 1);
    const double parts[TIME_PARTS] = {time->decode, time->device.upload, time->device.kernel,
                                      time->device.download};
    for (int i = 0; is_video && i < TIME_PARTS; i++)
        timer->mean_parts[i] += weight * (parts[i] - timer->mean_parts[i]);
    timer->mean_wall += weight * (time->wall - timer->mean_wall);
}

void step_timer_reset_averages(StepTimer *timer) {
    timer->mean_wall = timer->steps_averaged = 0;
}
