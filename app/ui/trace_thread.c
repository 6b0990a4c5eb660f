#include "ui/trace_thread.h"

#include <math.h>
#include <string.h>

static const double code_size = 0.78;
static const double row_pitch = 1.08;

typedef struct {
    const Pane *pane;
    KsRect box;
    unsigned rows, used;
} Column;

// Returns the row's box, which is empty if there is no room for it.
static KsRect add_row(Column *column, Colour colour, const char *text) {
    const Painter *painter = column->pane->painter;
    const double pitch = row_pitch * painter->em;
    const KsRect row = {column->box.x, column->box.y + column->used * pitch, column->box.width,
                        pitch};
    if (column->used == column->rows)
        return (KsRect){0};
    column->used++;
    const size_t room = (size_t)fmax(row.width / (CODE_ADVANCE * code_size * painter->em), 3);
    g_autofree char *shown = g_utf8_make_valid(text, (gssize)MIN(strlen(text), room));
    if (strlen(text) > room)
        g_strlcpy(shown + strlen(shown) - 2, "..", sizeof "..");
    painter_code(painter, row.x, row.y + pitch / 2, (TextStyle){colour, code_size}, shown);
    return row;
}

// The latest are the most telling, so they are the ones kept if there is no room for all.
static void draw_variables(Column *column, const TraceStatement *statement) {
    const Pane *pane = column->pane;
    g_autoptr(GPtrArray) variables = trace_variables(
        pane->trace, pane->report->cursor.tick, trace_line(pane->trace, statement->place)->place);
    for (unsigned i = variables->len - MIN(variables->len, column->rows); i < variables->len; i++) {
        const TraceAssignment *assignment = variables->pdata[i];
        g_autofree char *text = g_strdup_printf("%s = %s", assignment->variable.name,
                                                trace_variable_text(assignment).text);
        const Theme *theme = pane->painter->theme;
        add_row(column, assignment->tick == pane->report->cursor.tick ? theme->accent : theme->text,
                text);
    }
}

static char *load_text(const Trace *trace, const TraceLoad *load) {
    const TraceArray *array = trace_array(trace, load->array);
    return g_strdup_printf(
        "%s = %s", trace_part_text(array, load->offset, load->size).text,
        trace_value_text(trace_type_at(array, load->offset, load->size), load->value, load->size)
            .text);
}

static void draw_values(Column *column, const TraceStatement *statement, unsigned lane) {
    static const char *const verbs[] = {"loads ", "stores", "leaves", "gets  "};
    const Pane *pane = column->pane;
    const Theme *theme = pane->painter->theme;
    const TraceFeeds inputs = trace_report_inputs(pane->report);
    for (unsigned i = 0; i < statement->access_count; i++) {
        const TraceAccess *access = trace_access(pane->trace, statement, i);
        const TraceLoad own =
            trace_load_of(pane->trace, statement, i, lane, pane->report->cursor.tick);
        bool is_input = false;
        for (unsigned j = 0; j < inputs.count; j++)
            is_input |= inputs.loads[j].tick == own.tick && inputs.loads[j].access == own.access;
        g_autofree char *value = load_text(pane->trace, &own);
        g_autofree char *text = g_strdup_printf("%s %s", verbs[access->kind], value);
        if (access->lanes >> lane & 1 && !is_input && column->used + inputs.count < column->rows)
            add_row(column, access->stray >> lane & 1 ? theme->warning : theme->text, text);
    }
    for (unsigned i = 0; i < inputs.count; i++) {
        const TraceLoad *load = &inputs.loads[i];
        g_autofree char *value = load_text(pane->trace, load);
        const SourceLine from = trace_line(pane->trace, load->place)->place;
        const char *file = trace_line(pane->trace, statement->place)->place.file;
        g_autofree char *name = g_path_get_basename(from.file ? from.file : "");
        g_autofree char *line = g_strcmp0(from.file, file) == 0
                                    ? g_strdup_printf(", line %u", from.line)
                                    : g_strdup_printf(", %s:%u", name, from.line);
        g_autofree char *text = g_strdup_printf("%u: from %s%s", i + 1, value,
                                                load->place == statement->place ? "" : line);
        pane_add_click(pane,
                       (ClickArea){add_row(column, theme->theory, text), CLICK_INPUT, i + 1, 1, 1});
    }
    if (inputs.has_more)
        add_row(column, theme->faint, "   and from earlier loads");
    if (inputs.count > 0)
        add_row(column, theme->faint, "Click a load to see who wrote it.");
}

void trace_thread_draw(const Pane *pane) {
    static const char *const states[LANE_STATES] = {"active", "masked by a branch", "at a barrier",
                                                    "done"};
    const Painter *painter = pane->painter;
    const Trace *trace = pane->trace;
    const double em = painter->em;
    const KsRect box = pane_begin_card(painter, pane->box);
    const unsigned thread = (unsigned)trace->thread;
    const unsigned lane = thread % WARP_SIZE;
    const TraceStatement *statement =
        trace_statement(trace, pane->report->cursor.tick, thread / WARP_SIZE);
    uint32_t index[3];
    uint32_t total[3];
    group_coordinates(trace->group_size, thread, index);
    for (int axis = 0; axis < 3; axis++) {
        index[axis] += trace->group[axis] * trace->group_size[axis];
        total[axis] = trace->group_count[axis] * trace->group_size[axis];
    }
    g_autofree char *title = g_strdup_printf("Thread %s", trace_thread_text(trace, thread).text);
    g_autofree char *more =
        g_strdup_printf("lane %u of warp %u, %s in the grid; %s", lane, thread / WARP_SIZE,
                        coordinates_text(index, total).text, states[lane_state(statement, lane)]);
    const double width =
        painter_text(painter, box.x, box.y, (TextStyle){painter->theme->accent, 0.92, true}, title)
            .width +
        0.6 * em;
    painter_text(painter, box.x + width, box.y + 0.1 * em,
                 (TextStyle){painter->theme->faint, 0.82, .width = fmax(box.width - width, 1)},
                 more);
    const KsRect rest = {box.x, box.y + 1.4 * em, 0.36 * box.width - 0.5 * em,
                         box.height - 1.3 * em};
    const unsigned rows = (unsigned)fmax(rest.height / (row_pitch * em), 0);
    draw_variables(&(Column){pane, rest, rows}, statement);
    draw_values(&(Column){pane, {box.x + 0.36 * box.width, rest.y, 0.64 * box.width}, rows},
                statement, lane);
}
