#include "core/settings_adjust.h"

#include "core/kernel_ladder.h"

// Returns the next power of two above `value`, or below it if `presses` is negative.
static double next_power_of_two(double value, double presses) {
    return presses > 0 ? exp2(floor(log2(value)) + 1) : exp2(ceil(log2(value)) - 1);
}

static size_t cycle(size_t index, double presses, size_t count) {
    return (index + (presses > 0 ? 1 : count - 1)) % count;
}

// Doubling never leaves zero and halving never reaches it, so both jump to or from a small value.
static double scaled_value(const KsParam *param, double value, double presses) {
    const double nearly_zero = param->initial / 64;
    if (value == 0)
        return presses > 0 ? nearly_zero : 0;
    const double next = value * exp2(CLAMP(presses, -3, 3));
    return param->min == 0 && value >= nearly_zero && next < nearly_zero ? 0 : next;
}

static double adjusted_value(const Scene *scene, const KsParam *param, double presses) {
    double value = scene_get(scene, param);
    if (param->choices)
        return (double)cycle((size_t)value, presses, scene_choices_supported(scene, param));
    const double unit = param->even ? 2 : 1;
    if (param->kind == KS_PARAM_INT && param->step == 0 && fabs(presses) >= 1) {
        value = next_power_of_two(value, presses);
    } else if (param->kind == KS_PARAM_INT) {
        value += copysign(unit * fmax(1, round(fabs(presses) * param->step / unit)), presses);
    } else if (param->step == 0) {
        value = scaled_value(param, value, presses);
    } else {
        const double precision = 1e9; // Keeps 0.1 + 0.2 at 0.3.
        value = round((value + presses * param->step) * precision) / precision + 0.0;
    }
    return CLAMP(value, param->min, param->max);
}

// Grows a box by a pixel on every side for each press, or shrinks it for a negative one.
static void grow_box(KsBox *box, double presses) {
    const int32_t max_shrink = (MIN(box->width, box->height) - 1) / 2;
    const int32_t by = (int32_t)CLAMP(copysign(ceil(fabs(presses)), presses), -max_shrink, 1000);
    if (box->width > 0 && MAX(box->width, box->height) + by < MAX_VIDEO_PIXELS / 2)
        *box = (KsBox){box->x - by, box->y - by, box->width + 2 * by, box->height + 2 * by};
}

void scene_adjust(Scene *scene, size_t setting, double presses, const KsRung *running) {
    const KsSim *sim = scene->sim;
    if (setting < sim->params_count) {
        const KsParam *param = &sim->params[setting];
        scene->has_resolved_defaults &= param->kind != KS_PARAM_BOX;
        if (param->kind == KS_PARAM_BOX)
            grow_box(scene_box(scene, param), presses);
        else if (param->kind != KS_PARAM_HEADING) // That has to be typed.
            scene_put(scene, param, adjusted_value(scene, param, presses));
    } else if (setting == sim->params_count) {
        const KsRung *from = scene->rung ? scene->rung : running;
        size_t place = (size_t)(from - sim->rungs);
        do
            place = cycle(place, presses, sim->rungs_count);
        while (place > 0 && (sim->rungs[place].needs & ~scene->device_capabilities ||
                             !rung_can_do(&sim->rungs[place], scene)));
        scene->rung = &sim->rungs[place];
    } else {
        const double speed = next_power_of_two(fmin(scene->speed, 2 * MAX_SPEED), presses);
        scene->speed = speed > MAX_SPEED ? FULL_SPEED : fmax(speed, MIN_SPEED);
    }
}
