#include "ui/trace_header.h"

#include <math.h>

static const double title_ems = 4.3;
static const double remark_ems = 3.2;
static const double total_width = 11; // In ems.
static const uint64_t tolerable_reloads = 2;

double trace_header_ems(const TraceReport *report) {
    return title_ems + (report->occupancy.groups > 0) +
           (report->remark ? remark_ems - !report->is_fault : 0);
}

typedef struct {
    const char *name;
    char value[64], verdict[64];
    bool is_poor;
} Total;

static Total memory_total(const Counts *counts, Space space) {
    const uint64_t cost = counts_of_space(counts, space, COST);
    const uint64_t ideal = counts_of_space(counts, space, IDEAL_COST);
    Total total = {space == SPACE_SHARED ? "Wavefronts (shared)" : "Sectors (global)",
                   .is_poor = is_wasteful(cost, ideal)};
    g_strlcpy(total.value, cost > 0 ? count_text(cost).text : "none", sizeof total.value);
    if (total.is_poor)
        g_snprintf(total.verdict, sizeof total.verdict, "%s the ideal %s",
                   ratio_text(cost, ideal).text, count_text(ideal).text);
    else if (cost > ideal)
        g_snprintf(total.verdict, sizeof total.verdict, "within %.0f%% of the ideal",
                   ceil(100.0 * (double)(cost - ideal) / (double)ideal));
    else if (cost > 0)
        g_strlcpy(total.verdict, space == SPACE_SHARED ? "no bank conflicts" : "fully coalesced",
                  sizeof total.verdict);
    return total;
}

// Loads that are coalesced may still ask for the same sectors again and again.
static Total global_total(const Trace *trace) {
    Total total = memory_total(&trace->total, SPACE_GLOBAL);
    const uint64_t loaded = trace->total.of[COUNT_GLOBAL_LOADS + COST];
    if (!total.is_poor && loaded > tolerable_reloads * trace->distinct_sectors) {
        total.is_poor = true;
        g_snprintf(total.verdict, sizeof total.verdict, "each is loaded %s over",
                   ratio_text(loaded, trace->distinct_sectors).text);
    }
    return total;
}

static Total lane_total(const Counts *counts) {
    const double use = counts_lane_use(counts);
    Total total = {"Warp instructions", .is_poor = use < GOOD_LANE_USE};
    g_strlcpy(total.value, count_text(counts->of[COUNT_INSTRUCTIONS]).text, sizeof total.value);
    g_snprintf(total.verdict, sizeof total.verdict, "%.0f%% of lanes idle", 100 * (1 - use));
    return total;
}

// Threads of every group compete for global atomics, so one or more for each thread is many.
static Total atomic_total(const Trace *trace) {
    const uint64_t global = trace->total.of[COUNT_GLOBAL_ATOMICS];
    const uint64_t shared = trace->total.of[COUNT_ATOMICS] - global;
    Total total = {"Global atomics", .is_poor = global >= MAX(trace->thread_count, WARP_SIZE)};
    g_strlcpy(total.value, global > 0 ? count_text(global).text : "none", sizeof total.value);
    g_snprintf(total.verdict, sizeof total.verdict, "%s in shared memory",
               shared > 0 ? count_text(shared).text : "none");
    return total;
}

static void draw_total(const Painter *painter, KsRect box, const Total *total) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const Colour verdict = total->is_poor ? theme->warning : theme->number;
    painter_box(painter, box, 0.45 * em,
                total->is_poor ? colour_mix(theme->panel, theme->warning, 0.13) : theme->panel, 1);
    const double x = box.x + 0.6 * em;
    const double width = box.width - 0.8 * em;
    painter_text(painter, x, box.y + 0.25 * em, (TextStyle){theme->faint, 0.72, .width = width},
                 total->name);
    painter_text(painter, x, box.y + 1.1 * em, (TextStyle){theme->text, 1.25, true, .width = width},
                 total->value);
    painter_text(painter, x, box.y + 2.6 * em,
                 (TextStyle){verdict, 0.8, total->is_poor, .width = width}, total->verdict);
}

static ShortString sizes_text(const uint32_t sizes[3]) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int axis = 0; axis < (sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1); axis++)
        g_string_append_printf(text, "%s%s", axis > 0 ? "×" : "", count_text(sizes[axis]).text);
    return short_string(text->str);
}

static void draw_title(const Pane *pane, const Report *run, KsRect box) {
    const Painter *painter = pane->painter;
    const Trace *trace = pane->trace;
    const double em = painter->em;
    TextStyle style = {painter->theme->text, 1.35, true, .width = box.width};
    const double name_width =
        painter_text(painter, box.x, box.y, style, trace->kernel).width + 0.7 * em;
    const bool has_ladder =
        run->scene->sim->rungs_count > 1 && !g_str_equal(run->rung->name, trace->kernel);
    g_autofree char *origin =
        g_strconcat(has_ladder ? "kernel=" : "", has_ladder ? run->rung->name : "",
                    has_ladder ? ", " : "", pane->report->origin, NULL);
    style = (TextStyle){painter->theme->faint, 0.88, .width = fmax(box.width - name_width, 1)};
    painter_text(painter, box.x + name_width, box.y + 0.48 * em, style, origin);
    g_autofree char *group =
        g_strdup_printf("Group %s of %s, with %s threads in %u warp%s",
                        coordinates_text(trace->group, trace->group_count).text,
                        sizes_text(trace->group_count).text, sizes_text(trace->group_size).text,
                        trace->warp_count, trace->warp_count == 1 ? "" : "s");
    painter_text(painter, box.x, box.y + 1.75 * em,
                 (TextStyle){painter->theme->text, 0.92, .width = box.width}, group);
    g_autofree char *scope =
        trace->is_unfinished || trace->lacks_earlier
            ? g_strdup_printf("The counts are for this group's first %s ticks.%s",
                              count_text(trace->total_ticks).text,
                              trace->lacks_earlier ? " Some earlier groups were not run." : "")
        : box.width < 38 * em
            ? g_strdup("The counts are for this group.")
            : g_strdup("The counts are for this group. A sector (32 bytes) costs far more than a "
                       "wavefront (one pass over the banks).");
    painter_text(painter, box.x, box.y + 2.95 * em,
                 (TextStyle){painter->theme->faint, 0.72, .width = box.width}, scope);
}

static void draw_occupancy(const Painter *painter, KsRect box, Occupancy occupancy) {
    g_autofree char *text = g_strdup_printf(
        "Occupancy %.0f%%: a multiprocessor holds %u group%s, or %u of its %u warps, limited by "
        "%s. A thread has %u "
        "registers, and a group %s of shared memory.",
        100.0 * occupancy.warps / MAX(occupancy.max_warps, 1), occupancy.groups,
        occupancy.groups == 1 ? "" : "s", occupancy.warps, occupancy.max_warps, occupancy.limit,
        occupancy.registers, format_bytes(occupancy.shared_bytes).text);
    painter_text(painter, box.x, box.y, (TextStyle){painter->theme->text, 0.82, .width = box.width},
                 text);
}

static void draw_remark(const Pane *pane, KsRect box) {
    const Painter *painter = pane->painter;
    const double em = painter->em;
    const Colour colour = pane->report->is_fault ? painter->theme->warning : painter->theme->accent;
    const TextStyle style = {colour, 1, .width = box.width - 1.4 * em,
                             .lines = 1 + pane->report->is_fault};
    painter_box(painter, box, 0.45 * em, colour_mix(painter->theme->panel, colour, 0.13), 1);
    painter_text(
        painter, box.x + 0.65 * em,
        box.y + (box.height - painter_measure(painter, style, pane->report->remark).height) / 2,
        style, pane->report->remark);
}

void trace_header_draw(const Pane *pane, const Report *run) {
    Painter scaled = *pane->painter;
    const double em = scaled.em;
    const KsRect box = pane->box;
    const Counts *counts = &pane->trace->total;
    const Total totals[] = {global_total(pane->trace), memory_total(counts, SPACE_SHARED),
                            lane_total(counts), atomic_total(pane->trace)};
    const unsigned count = G_N_ELEMENTS(totals) - (counts->of[COUNT_ATOMICS] == 0);
    const double pitch = fmin((total_width + 0.5) * em, box.width / (count + 2));
    const double left = box.x + box.width - count * pitch + 0.25 * em;
    draw_title(pane, run, (KsRect){box.x + 0.9 * em, box.y + 0.25 * em, left - box.x - 1.3 * em});
    scaled.em = pitch / (total_width + 0.5);
    for (size_t i = 0; i < count; i++)
        draw_total(&scaled,
                   (KsRect){left + (double)i * pitch, box.y + 0.2 * em, pitch - 0.5 * em,
                            3.85 * scaled.em},
                   &totals[i]);
    double top = box.y + title_ems * em;
    if (pane->report->occupancy.groups > 0) {
        draw_occupancy(pane->painter,
                       (KsRect){box.x + 0.9 * em, top - 0.1 * em, box.width - 1.8 * em},
                       pane->report->occupancy);
        top += em;
    }
    if (pane->report->remark)
        draw_remark(pane, rect_inset((KsRect){box.x, top, box.width, box.y + box.height - top},
                                     0.25 * em, 0.2 * em));
}
