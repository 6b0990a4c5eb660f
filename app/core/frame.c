#include "core/frame.h"

static const double min_units_in_view = 4;

// For a world too small for its units to be cells.
static const double max_zoom_in_small_world = 256;

bool worlds_equal(World a, World b) {
    return a.width == b.width && a.height == b.height && a.is_space == b.is_space &&
           a.tilt == b.tilt && a.turn == b.turn && a.has_axes == b.has_axes;
}

KsRect viewport_inner(Viewport viewport, World world) {
    const double em = world.has_axes ? viewport.em : 0;
    const double across = round(fmin(5.5 * em, 0.17 * viewport.width));
    const double down = round(fmin(2 * em, 0.12 * viewport.height));
    return (KsRect){across, down, viewport.width - 2 * across, viewport.height - 2 * down};
}

double viewport_scale(Viewport viewport, World world) {
    const KsRect inner = viewport_inner(viewport, world);
    return viewport.camera.zoom * fmin(inner.width / world.width, inner.height / world.height);
}

// Clamps the middle of a span so that the span stays inside the world. A span that is longer than
// the world is centred on it. All are fractions of the world's size.
static double clamp_middle(double middle, double length) {
    return length >= 1 ? 0.5 : CLAMP(middle, length / 2, 1 - length / 2);
}

Camera viewport_clamp_camera(Viewport viewport, World world) {
    const double zoom_at_min_units = fmax(world.width, world.height) / min_units_in_view;
    const double max_zoom = zoom_at_min_units < 1 ? max_zoom_in_small_world : zoom_at_min_units;
    viewport.camera.zoom = CLAMP(viewport.camera.zoom, 1, max_zoom);
    const double scale = viewport_scale(viewport, world);
    const KsRect inner = viewport_inner(viewport, world);
    return (Camera){clamp_middle(viewport.camera.x, inner.width / scale / world.width),
                    clamp_middle(viewport.camera.y, inner.height / scale / world.height),
                    viewport.camera.zoom};
}

KsRect viewport_rect(Viewport viewport, World world) {
    viewport.camera = viewport_clamp_camera(viewport, world);
    const double scale = viewport_scale(viewport, world);
    const double width = viewport.width / scale;
    const double height = viewport.height / scale;
    return (KsRect){viewport.camera.x * world.width - width / 2,
                    viewport.camera.y * world.height - height / 2, width, height};
}

bool viewports_equal(Viewport a, Viewport b) {
    return a.width == b.width && a.height == b.height && a.camera.x == b.camera.x &&
           a.camera.y == b.camera.y && a.camera.zoom == b.camera.zoom &&
           a.has_pointer == b.has_pointer && a.pointer.x == b.pointer.x &&
           a.pointer.y == b.pointer.y && a.em == b.em;
}

Report *report_new(void) {
    Report *report = g_atomic_rc_box_new0(Report);
    report->plots = g_array_new(FALSE, FALSE, sizeof(Plot));
    report->series = g_array_new(FALSE, FALSE, sizeof(Series));
    report->points = g_array_new(FALSE, FALSE, sizeof(Point));
    return report;
}

Report *report_ref(Report *report) {
    return g_atomic_rc_box_acquire(report);
}

static void report_clear(void *data) {
    Report *report = data;
    g_clear_pointer(&report->scene, scene_free);
    g_clear_pointer(&report->panel_scene, scene_free);
    g_free(report->halt);
    g_free(report->caption);
    g_free(report->problem);
    g_free(report->gpu_advice);
    g_free(report->observables);
    trace_report_clear(&report->trace);
    source_report_clear(&report->source);
    g_array_unref(report->plots);
    g_array_unref(report->series);
    g_array_unref(report->points);
}

void report_unref(Report *report) {
    g_atomic_rc_box_release_full(report, report_clear);
}

Frame *frame_new(void) {
    Frame *frame = g_new0(Frame, 1);
    frame->step_fraction = NAN;
    frame->layers = g_array_new(FALSE, FALSE, sizeof(Layer));
    frame->vertex_layers = g_array_new(FALSE, FALSE, sizeof(VertexLayer));
    frame->mark_layers = g_array_new(FALSE, FALSE, sizeof(MarkLayer));
    frame->marks = g_array_new(FALSE, FALSE, sizeof(KsMark));
    frame->labels = g_array_new(FALSE, FALSE, sizeof(Label));
    frame->cell_values = g_array_new(FALSE, FALSE, sizeof(CellValue));
    frame->pixels = g_byte_array_new();
    return frame;
}

void frame_free(Frame *frame) {
    g_clear_pointer(&frame->report, report_unref);
    g_clear_pointer(&frame->canvas, memory_free);
    g_array_unref(frame->layers);
    g_array_unref(frame->vertex_layers);
    g_array_unref(frame->mark_layers);
    g_array_unref(frame->marks);
    g_array_unref(frame->labels);
    g_array_unref(frame->cell_values);
    g_byte_array_unref(frame->pixels);
    g_free(frame);
}
