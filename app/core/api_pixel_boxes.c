// The functions of sim.h for boxes of pixels and for mouse clicks.
#include "core/run.h"

KsBox ks_box_between(KsPoint a, KsPoint b, KsBox bounds) {
    const double left = fmax(round(fmin(a.x, b.x)), bounds.x);
    const double top = fmax(round(fmin(a.y, b.y)), bounds.y);
    const double right = fmin(round(fmax(a.x, b.x)), (double)bounds.x + bounds.width);
    const double bottom = fmin(round(fmax(a.y, b.y)), (double)bounds.y + bounds.height);
    if (left >= right || top >= bottom)
        return (KsBox){0};
    return (KsBox){(int32_t)left, (int32_t)top, (int32_t)(right - left), (int32_t)(bottom - top)};
}

KsBox ks_box_within(KsBox box, KsBox bounds) {
    return ks_box_between((KsPoint){box.x, box.y},
                          (KsPoint){(double)box.x + box.width, (double)box.y + box.height}, bounds);
}

void ks_check_box(KsRun *run, const char *name, KsBox box, const char *place, KsBox bounds) {
    if (box.width > 0 && ks_box_within(box, bounds).width == 0)
        ks_refuse(run,
                  "%s=%s lies outside the %s of %dx%d pixels; give its top left corner, its width "
                  "and its height",
                  name, format_box(box).text, place, bounds.width, bounds.height);
}

bool ks_is_click(const KsStroke *stroke) {
    const double max_movement = stroke->radius / 8; // A hand moves a little, even in a click.
    return fabs(stroke->to_x - stroke->origin.x) < max_movement &&
           fabs(stroke->to_y - stroke->origin.y) < max_movement;
}
