// Places a video's frame in the world, and turns drags into boxes of pixels. See viewport.h.
#include "video/viewport.h"

#include <math.h>

#include "video/bins.h"

VideoViewport viewport_at_top(const KsRun *run, double height) {
    const KsVideo video = ks_video(run);
    const double pixel_height =
        fmin(WORLD_WIDTH / (video.width * video.pixel_aspect), height / video.height);
    const double pixel_width = pixel_height * video.pixel_aspect;
    const KsRect rect = {(WORLD_WIDTH - pixel_width * video.width) / 2,
                         (height - pixel_height * video.height) / 2, pixel_width * video.width,
                         pixel_height * video.height};
    return (VideoViewport){rect, pixel_width, pixel_height};
}

KsPoint viewport_to_world(VideoViewport viewport, double x, double y) {
    return (KsPoint){viewport.rect.x + x * viewport.pixel_width,
                     viewport.rect.y + y * viewport.pixel_height};
}

void viewport_draw_frame(KsRun *run, VideoViewport viewport, const KsProgram *program,
                         Binning binning, Look style) {
    const KsVideo video = ks_video(run);
    const KsTexels texels =
        ks_image(run, (KsImage){viewport.rect, video.width, video.height, .in_colour = true});
    const KsKernel kernel = {program, "draw_frame"};
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    KS_LAUNCH(run, &kernel, grid, &ks_canvas, texels, &ks_pixels, video.width, video.height,
              &bin_palette, binning, style);
}

void viewport_outline_box(KsRun *run, VideoViewport viewport, KsBox box, KsColour colour) {
    const KsPoint corner = viewport_to_world(viewport, box.x, box.y);
    const KsRect rect = {corner.x, corner.y, box.width * viewport.pixel_width,
                         box.height * viewport.pixel_height};
    ks_outline(run, rect, 6.5, KS_RGBA(0, 0, 0, 150));
    ks_outline(run, rect, 3.5, colour);
}

KsBox whole_frame(const KsRun *run) {
    return (KsBox){0, 0, (int32_t)ks_video(run).width, (int32_t)ks_video(run).height};
}

static KsPoint pixel_at(VideoViewport viewport, double x, double y) {
    return (KsPoint){(x - viewport.rect.x) / viewport.pixel_width,
                     (y - viewport.rect.y) / viewport.pixel_height};
}

KsBox dragged_box(const KsRun *run, VideoViewport viewport, const KsStroke *stroke) {
    if (drag_began_on_chart(viewport, stroke) || ks_is_click(stroke))
        return (KsBox){0};
    return ks_box_between(pixel_at(viewport, stroke->origin.x, stroke->origin.y),
                          pixel_at(viewport, stroke->to_x, stroke->to_y), whole_frame(run));
}

bool drag_began_on_chart(VideoViewport viewport, const KsStroke *stroke) {
    const double margin = viewport.rect.y; // The margins above and below the frame are equal.
    return stroke->origin.y > viewport.rect.y + viewport.rect.height + margin;
}
