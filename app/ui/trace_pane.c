#include "ui/trace_pane.h"

#include <math.h>

void pane_add_click(const Pane *pane, ClickArea area) {
    g_array_append_val(pane->clicks, area);
}

KsRect pane_begin_card(const Painter *painter, KsRect box) {
    const double em = painter->em;
    painter_box(painter, rect_inset(box, 0.25 * em, 0.25 * em), 0.45 * em, painter->theme->panel,
                1);
    return rect_inset(box, 0.9 * em, 0.7 * em);
}

KsRect cell_of(const Painter *painter, KsRect box, Size cells, double column, double row) {
    const double width = box.width / cells.width;
    const double height = box.height / cells.height;
    const double gap = fmax(1, round(painter->em / 14));
    return (KsRect){box.x + column * width, box.y + row * height,
                    width - (width > 4 * gap ? gap : 0), height - (height > 4 * gap ? gap : 0)};
}

LaneState lane_state(const TraceStatement *statement, unsigned lane) {
    return statement->active >> lane & 1    ? LANE_ACTIVE
           : statement->waiting >> lane & 1 ? LANE_WAITING
           : statement->live >> lane & 1    ? LANE_MASKED
                                            : LANE_DONE;
}

Colour lane_colour(const Theme *theme, LaneState state) {
    const Colour colours[LANE_STATES] = {theme->theory, colour_mix(theme->line, theme->faint, 0.22),
                                         colour_mix(theme->accent, theme->panel, 0.25),
                                         colour_mix(theme->panel, theme->line, 0.3)};
    return colours[state];
}

ShortString ratio_text(uint64_t cost, uint64_t ideal) {
    const double ratio = (double)cost / (double)MAX(ideal, 1);
    ShortString text;
    g_snprintf(text.text, sizeof text.text, "%s×",
               format_exact(ratio < 9.95 ? round(10 * ratio) / 10 : round(ratio)).text);
    return text;
}
