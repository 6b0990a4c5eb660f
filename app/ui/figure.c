#include "ui/figure.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

#include "core/settings.h"
#include "io/file.h"
#include "ui/plot.h"
#include "ui/timing_panel.h"

// EM is in points, and the lengths below are in ems.
enum { EM = 20, PIXELS_PER_POINT = 2 };
static const double margin = 1.5;
static const double plot_height = 19;
static const double timings_width = 56;
static const double gap = 2;
static const double legend_line = 1.4;

bool figure_check_path(const char *path, GError **error) {
    if (!has_extension(path, ".png") && !has_extension(path, ".svg") &&
        !has_extension(path, ".pdf"))
        return refusal(error, "cannot draw '%s'; end the name with one of: .png, .svg, .pdf", path);
    return check_writable(path, error);
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned size) {
    return fwrite(bytes, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

// Draws a legend that names each series once, in as many lines as needed. Returns its bottom edge.
static double draw_legend(const Painter *painter, KsRect box, const Report *report) {
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    Point at = {box.x, box.y};
    for (unsigned i = 0; i < report->plots->len; i++) {
        const Plot *plot = &g_array_index(report->plots, Plot, i);
        for (size_t j = 0; j < plot->count && !plot->keeps_legend; j++) {
            const Series *series = &g_array_index(report->series, Series, plot->first + j);
            if (!series->name || !g_hash_table_add(named, (char *)series->name))
                continue;
            const TextStyle style = {painter->theme->text, 0.85, .width = box.width - 1.4 * EM};
            const double width = painter_measure(painter, style, series->name).width + 1.4 * EM;
            if (at.x > box.x && at.x + width > box.x + box.width)
                at = (Point){box.x, at.y + legend_line * EM};
            const bool is_line = series->style != KS_DOTS && series->style != KS_BARS;
            const KsRect line = {at.x, at.y + 0.48 * EM, EM, 0.13 * EM};
            const KsRect dot = {at.x + 0.4 * EM, at.y + 0.3 * EM, 0.5 * EM, 0.5 * EM};
            painter_box(painter, is_line ? line : dot, is_line ? 0 : 0.25 * EM,
                        plot_colour(painter->theme, report, plot, j), 1);
            painter_text(painter, at.x + 1.4 * EM, at.y, style, series->name);
            at.x += width + 1.2 * EM;
        }
    }
    return at.y + (at.x > box.x ? legend_line * EM : 0);
}

// Draws the whole figure, and returns its size.
static Extent draw(cairo_t *cairo, const char *title, const char *caption, const Report *report) {
    g_autoptr(PangoLayout) layout = painter_layout_new();
    const Painter painter = {cairo, layout, &light_theme, EM};
    const unsigned count = report->plots->len;
    const unsigned columns = count == 4 ? 2 : CLAMP(count, 1, 3);
    const double plot_width = (count == 1 ? 36 : 24) * EM;
    KsRect box = {margin * EM, margin * EM, columns * (plot_width + gap * EM) - gap * EM};
    box.width = fmax(box.width, report->timings.is_open ? timings_width * EM : 0);
    painter_colour(&painter, light_theme.panel, 1);
    cairo_paint(cairo);
    box.y += painter_text(&painter, box.x, box.y,
                          (TextStyle){light_theme.text, 1.25, true, .width = box.width}, title)
                 .height;
    box.y +=
        painter_text(&painter, box.x, box.y + 0.2 * EM,
                     (TextStyle){light_theme.faint, 0.8, .width = box.width, .lines = 3}, caption)
            .height;
    box.y += 0.8 * EM;
    box.y = draw_legend(&painter, box, report) + 0.6 * EM;
    double bottom = box.y;
    for (unsigned i = 0; i < count; i++) {
        const unsigned row = i / columns;
        const KsRect place = {box.x + i % columns * (plot_width + gap * EM),
                              box.y + row * (plot_height + 1) * EM, plot_width, plot_height * EM};
        plot_draw(&painter, place, report, &g_array_index(report->plots, Plot, i));
        bottom = place.y + place.height;
    }
    if (report->timings.is_open) {
        timing_panel_draw(&painter, (KsRect){box.x, bottom + EM, box.width, TIMING_EMS * EM},
                          report);
        bottom += (1 + TIMING_EMS) * EM;
    }
    return (Extent){box.width + 2 * margin * EM, ceil(bottom + margin * EM / 2)};
}

static cairo_surface_t *surface_for(const char *path, FILE *stream, Extent size) {
    if (has_extension(path, ".svg"))
        return cairo_svg_surface_create_for_stream(write_bytes, stream, size.width, size.height);
    if (has_extension(path, ".pdf"))
        return cairo_pdf_surface_create_for_stream(write_bytes, stream, size.width, size.height);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, PIXELS_PER_POINT * (int)size.width,
                                   PIXELS_PER_POINT * (int)size.height);
    cairo_surface_set_device_scale(image, PIXELS_PER_POINT, PIXELS_PER_POINT);
    return image;
}

bool figure_write_drawing(const char *path, Extent size, Drawing *drawing, const void *data,
                          GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    cairo_surface_t *surface = surface_for(path, file->stream, size);
    cairo_t *cairo = cairo_create(surface);
    drawing(cairo, size, data);
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    if (status == CAIRO_STATUS_SUCCESS && has_extension(path, ".png"))
        status = cairo_surface_write_to_png_stream(surface, write_bytes, file->stream);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    return atomic_file_check(file, error) &&
           (status == CAIRO_STATUS_SUCCESS ||
            failure(error, "cannot draw '%s': %s", path, cairo_status_to_string(status))) &&
           atomic_file_commit(file, error);
}

typedef struct {
    const char *title, *caption;
    const Report *report;
} Plots;

static void draw_plots(cairo_t *cairo, G_GNUC_UNUSED Extent size, const void *data) {
    const Plots *plots = data;
    draw(cairo, plots->title, plots->caption, plots->report);
}

// A surface needs its size in advance, so a first pass only measures the figure.
bool figure_write(const char *path, const char *title, const char *caption, const Report *report,
                  GError **error) {
    cairo_surface_t *probe = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *cairo = cairo_create(probe);
    const Extent size = draw(cairo, title, caption, report);
    cairo_destroy(cairo);
    cairo_surface_destroy(probe);
    return figure_write_drawing(path, size, draw_plots, &(Plots){title, caption, report}, error);
}

static char *caption_for(const Report *report) {
    const Scene *scene = report->panel_scene;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "At %s %s on %s, with", report->scene->sim->step_name,
                    format_rounded((double)report->step).text, report->device.id);
    for (size_t i = 0; i < scene->sim->params_count; i++)
        if (setting_applies(scene, i) &&
            (!scene->sim->params[i].cosmetic || report->inspection.is_open))
            g_string_append_printf(text, " %s=%s", setting_name(scene->sim, i),
                                   setting_shown(scene, i).text);
    g_string_append_printf(text, " seed=%s", format_count(report->scene->seed).text);
    return g_string_free(text, FALSE);
}

bool figure_export(const char *path, const Report *report, unsigned number, GError **error) {
    const unsigned count = report->plots->len;
    if (count == 0 && !report->timings.is_open)
        return refusal(error, "there is no plot to save");
    if (number > count)
        return refusal(error, "there is no plot %u, as the panel has %u", number, count);
    g_autoptr(GArray) plots = g_array_new(FALSE, FALSE, sizeof(Plot));
    for (unsigned i = 0; i < count; i++) {
        Plot plot = g_array_index(report->plots, Plot, i);
        plot.is_figure = plot.keeps_legend = true;
        if (number == 0 || number == i + 1)
            g_array_append_val(plots, plot);
    }
    Report figure = *report;
    figure.plots = plots;
    figure.timings.is_open &= number == 0;
    g_autofree char *caption = caption_for(report);
    return figure_write(path, report->scene->sim->title, caption, &figure, error);
}
