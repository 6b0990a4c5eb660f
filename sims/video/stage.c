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

static KsPoint pixel_at(Stage stage, double x, double y) {
    return (KsPoint){(x - stage.place.x) / stage.across, (y - stage.place.y) / stage.down};
}

KsBox dragged_box(const KsRun *run, Stage stage, const KsStroke *stroke) {
    if (begins_on_a_chart(stage, stroke) || ks_is_click(stroke))
        return (KsBox){0};
    return ks_box_between(pixel_at(stage, stroke->origin.x, stroke->origin.y),
                          pixel_at(stage, stroke->to_x, stroke->to_y), whole_frame(run));
}

bool begins_on_a_chart(Stage stage, const KsStroke *stroke) {
    const double margin = stage.place.y; // The same above the frame and below it.
    return stroke->origin.y > stage.place.y + stage.place.height + margin;
}
