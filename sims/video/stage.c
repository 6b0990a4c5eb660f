#include "video/stage.h"

#include <math.h>

#include "video/bins.h"

Stage stage_above(const KsRun *run, double height) {
    const KsVideo video = ks_video(run);
    const double down =
        fmin(WORLD_WIDTH / (video.width * video.pixel_aspect), height / video.height);
    const double across = down * video.pixel_aspect;
    const KsRect place = {(WORLD_WIDTH - across * video.width) / 2,
                          (height - down * video.height) / 2, across * video.width,
                          down * video.height};
    return (Stage){place, across, down};
}

KsPoint stage_point(Stage stage, double x, double y) {
    return (KsPoint){stage.place.x + x * stage.across, stage.place.y + y * stage.down};
}

void stage_draw(KsRun *run, Stage stage, const KsProgram *program, Binning binning, Look look) {
    const KsVideo video = ks_video(run);
    const KsTexels texels =
        ks_image(run, (KsImage){stage.place, video.width, video.height, .in_colour = true});
    const KsKernel kernel = {program, "draw_frame"};
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    KS_LAUNCH(run, &kernel, grid, &ks_canvas, texels, &ks_pixels, video.width, video.height,
              &bin_palette, binning, look);
}

void stage_outline(KsRun *run, Stage stage, KsBox box, KsColour colour) {
    const KsPoint corner = stage_point(stage, box.x, box.y);
    const KsRect rect = {corner.x, corner.y, box.width * stage.across, box.height * stage.down};
    ks_outline(run, rect, 6.5, KS_RGBA(0, 0, 0, 150));
    ks_outline(run, rect, 3.5, colour);
}

KsBox whole_frame(const KsRun *run) {
    return (KsBox){0, 0, (int32_t)ks_video(run).width, (int32_t)ks_video(run).height};
}

KsBox box_between(const KsRun *run, double left, double top, double right, double bottom) {
    left = fmax(round(left), 0);
    top = fmax(round(top), 0);
    right = fmin(round(right), ks_video(run).width);
    bottom = fmin(round(bottom), ks_video(run).height);
    if (left >= right || top >= bottom)
        return (KsBox){0};
    return (KsBox){(int32_t)left, (int32_t)top, (int32_t)(right - left), (int32_t)(bottom - top)};
}

KsBox box_in_frame(const KsRun *run, KsBox box) {
    return box_between(run, box.x, box.y, (double)box.x + box.width, (double)box.y + box.height);
}

void check_box(KsRun *run, KsBox box) {
    if (box.width > 0 && box_in_frame(run, box).width == 0)
        ks_refuse(run,
                  "box=%d,%d,%d,%d lies outside the frame of %ux%u pixels; give its top left "
                  "corner, its width and its height",
                  box.x, box.y, box.width, box.height, ks_video(run).width, ks_video(run).height);
}

KsBox dragged_box(const KsRun *run, Stage stage, const KsStroke *stroke) {
    const double from_x = (stroke->origin.x - stage.place.x) / stage.across;
    const double from_y = (stroke->origin.y - stage.place.y) / stage.down;
    const double to_x = (stroke->to_x - stage.place.x) / stage.across;
    const double to_y = (stroke->to_y - stage.place.y) / stage.down;
    if (begins_on_a_chart(stage, stroke))
        return (KsBox){0};
    const double slip = stroke->radius / 8; // A hand moves a little, even in a click.
    if (fabs(stroke->to_x - stroke->origin.x) < slip &&
        fabs(stroke->to_y - stroke->origin.y) < slip)
        return (KsBox){0};
    return box_between(run, fmin(from_x, to_x), fmin(from_y, to_y), fmax(from_x, to_x),
                       fmax(from_y, to_y));
}

bool begins_on_a_chart(Stage stage, const KsStroke *stroke) {
    const double margin = stage.place.y; // The same above the frame and below it.
    return stroke->origin.y > stage.place.y + stage.place.height + margin;
}
