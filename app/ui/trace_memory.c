#include "ui/trace_memory.h"

#include <math.h>

#include "simt/trace_sentences.h"
#include "ui/trace_cells.h"

enum { MAX_CARDS = 4 };
// In ems.
static const double title_height = 1.45;
static const double lanes_height = 0.95;
static const double margin_width = 1.9; // For the labels to the left of the lanes and the cells.
static const double min_card_height = 7;
static const double sectors_height = 2.5;

// One access, or one shared array that is not being accessed.
typedef struct {
    const TraceArray *array;
    const TraceAccess *access;
    uint64_t tick;
    unsigned warp;
    Lanes stressed; // The lanes of a fault, or the followed one.
    bool is_faded;
    bool is_race; // It is one of the two accesses of a race.
} Card;

// Appends " (32×33)", which unlike the declaration's brackets cannot be taken for an index.
static void append_shape(GString *title, const TraceArray *array) {
    const uint32_t *dimensions = array->info.declaration.dimensions;
    for (unsigned i = 0; i < MAX_DIMENSIONS && dimensions[i] > 0; i++)
        g_string_append_printf(title, "%s%u", i == 0 ? " (" : "×", dimensions[i]);
    if (dimensions[0] > 0)
        g_string_append_c(title, ')');
    else if (array->info.element_size > 0)
        g_string_append_printf(title, " (%s)",
                               format_count(array->size / array->info.element_size).text);
}

static char *race_sentence(const Trace *trace, const Card *card) {
    const unsigned lane = first_lane(card->stressed);
    return g_strdup_printf("Thread %s %s %s.",
                           trace_thread_text(trace, card->warp * WARP_SIZE + lane).text,
                           card->access->kind == TRACE_LOAD ? "reads" : "writes",
                           trace_element_text(card->array, card->access->offsets[lane]).text);
}

static void draw_title(const Pane *pane, KsRect box, const Card *card) {
    static const char *const verbs[] = {"Load from ", "Store to ", "Atomic on ", "Shuffle "};
    const Painter *painter = pane->painter;
    const Theme *theme = painter->theme;
    const TraceArray *array = card->array;
    g_autoptr(GString) title = g_string_new(card->access ? verbs[card->access->kind] : "");
    g_string_append(title, array->space == SPACE_SHARED   ? (card->access ? "shared " : "Shared ")
                           : array->space == SPACE_GLOBAL ? "global "
                                                          : "");
    g_string_append(title, array->info.name ? array->info.name : "memory");
    if (array->space == SPACE_SHARED)
        append_shape(title, array);
    const bool is_other =
        card->warp != pane->report->cursor.warp || card->tick != pane->report->cursor.tick;
    if (card->access && is_other)
        g_string_append_printf(
            title, ", warp %u in line %u", card->warp,
            trace_line(pane->trace, trace_statement(pane->trace, card->tick, card->warp)->place)
                ->place.line);
    const double used =
        painter_text(painter, box.x, box.y,
                     (TextStyle){theme->text, 0.92, true, .width = 0.6 * box.width}, title->str)
            .width +
        painter->em;
    if (!card->access)
        return;
    g_autofree char *sentence = card->is_race ? race_sentence(pane->trace, card)
                                              : trace_access_sentence(pane->trace, card->access);
    const bool is_poor = card->is_race || trace_access_is_poor(card->access);
    TextStyle style = {is_poor ? theme->warning : theme->number, 0.92, is_poor, ALIGN_RIGHT};
    while (style.size > 0.55 && painter_measure(painter, style, sentence).width > box.width - used)
        style.size -= 0.06;
    style.width = box.width - used;
    painter_text(painter, box.x + box.width, box.y + (0.92 - style.size) * painter->em, style,
                 sentence);
}

static void draw_lanes(const Pane *pane, KsRect box, const Card *card) {
    const Painter *painter = pane->painter;
    const Theme *theme = painter->theme;
    const TraceStatement *statement = trace_statement(pane->trace, card->tick, card->warp);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        const KsRect cell = cell_of(painter, box, (Size){WARP_SIZE, 1}, lane, 0);
        const LaneState own = lane_state(statement, lane);
        const LaneState state =
            own == LANE_ACTIVE && !(card->access->lanes >> lane & 1) ? LANE_MASKED : own;
        painter_box(painter, cell, 0,
                    card->stressed >> lane & 1 ? theme->accent : lane_colour(theme, state), 1);
        if (cell.width > 0.8 * painter->em)
            painter_code(painter, cell.x + cell.width / 2, cell.y + cell.height / 2,
                         (TextStyle){state == LANE_ACTIVE || card->stressed >> lane & 1
                                         ? theme->panel
                                         : theme->faint,
                                     0.6, .align = ALIGN_CENTRE},
                         format_count(lane).text);
    }
    painter_code(painter, box.x - 0.2 * painter->em, box.y + box.height / 2,
                 (TextStyle){theme->faint, 0.6, .align = ALIGN_RIGHT}, "lane");
    pane_add_click(pane,
                   (ClickArea){box, CLICK_THREADS, (uint64_t)card->warp * WARP_SIZE, WARP_SIZE, 1});
}

// A cubic Bézier curve, which leaves its lane straight down and arrives straight down.
typedef struct {
    KsPoint from, to;
} Arc;

static KsPoint point_on(Arc arc, double t) {
    const double smooth = t * t * (3 - 2 * t);
    return (KsPoint){arc.from.x + smooth * (arc.to.x - arc.from.x),
                     arc.from.y + (1.5 * t * (1 - t) + t * t * t) * (arc.to.y - arc.from.y)};
}

// A dot marks where the value arrives: at the lane for a load, and at the cell for a store. While
// the trace plays, it travels there.
static void draw_arcs(const Pane *pane, KsRect lanes, const Card *card, const ArcEnds *ends,
                      double progress) {
    const Painter *painter = pane->painter;
    const Theme *theme = painter->theme;
    cairo_t *cairo = painter->cairo;
    const bool goes_up = card->access->kind == TRACE_LOAD || card->access->kind == TRACE_SHUFFLE;
    const Lanes all = card->access->lanes;
    const Lanes layers[] = {all & ~ends->poor & ~card->stressed, all & ends->poor & ~card->stressed,
                            all & card->stressed};
    const Colour colours[] = {theme->theory, theme->warning, theme->accent};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        cairo_set_line_width(cairo, painter->em / (i == 2 ? 6 : 13));
        EACH_LANE (lane, layers[i]) {
            const Arc arc = {
                {lanes.x + (lane + 0.47) * lanes.width / WARP_SIZE, lanes.y + lanes.height},
                ends->at[lane]};
            const double middle = (arc.from.y + arc.to.y) / 2;
            cairo_move_to(cairo, arc.from.x, arc.from.y);
            cairo_curve_to(cairo, arc.from.x, middle, arc.to.x, middle, arc.to.x, arc.to.y);
            painter_colour(painter, colours[i], i == 2 ? 1 : 0.6);
            cairo_stroke(cairo);
            const KsPoint dot = point_on(arc, goes_up ? 1 - progress : progress);
            cairo_arc(cairo, dot.x, dot.y, painter->em * (progress < 1 ? 0.2 : 0.14), 0, 2 * G_PI);
            painter_colour(painter, colours[i], 1);
            cairo_fill(cairo);
        }
    }
}

static bool shows_grid(const Card *card) {
    return card->array->space == SPACE_SHARED && card->array->size >= WORD_SIZE;
}

// Returns the height that a card would like, in ems.
static double wanted_height(const Pane *pane, const Card *card) {
    const double rows =
        shows_grid(card) ? (double)trace_shared_rows(pane, card->array, card->access) : 1;
    return title_height + (card->access ? lanes_height + 4.5 : 0) + sectors_height +
           fmin(1.2 * (rows - 1), 13);
}

static void draw_card(const Pane *pane, KsRect box, const Card *card, double progress) {
    const Painter *painter = pane->painter;
    const double em = painter->em;
    draw_title(pane, box, card);
    const KsRect lanes = {box.x + margin_width * em, box.y + title_height * em,
                          box.width - margin_width * em, card->access ? lanes_height * em : 0};
    const double room = box.y + box.height - lanes.y - lanes.height;
    const double spare =
        room - (wanted_height(pane, card) - title_height - lanes_height - 4.5) * em;
    const double gap = !card->access ? 0 : fmin(fmax(spare - em, 0.22 * room), 6 * em);
    KsRect cells = {lanes.x, lanes.y + lanes.height + gap, lanes.width, room - gap};
    cells.height = shows_grid(card) ? cells.height : fmin(cells.height, sectors_height * em);
    const ArcEnds ends =
        shows_grid(card) ? trace_draw_shared(pane, cells, card->array, card->access, card->tick)
        : card->access->kind == TRACE_SHUFFLE ? trace_draw_source_lanes(pane, cells, card->access)
                                              : trace_draw_sectors(pane, cells, card->access);
    const double below = cells.y + cells.height + 0.05 * em;
    if (card->array->space == SPACE_GLOBAL && card->access &&
        card->access->cost > card->access->ideal && below + 0.85 * em <= box.y + box.height)
        painter_text(painter, cells.x, below,
                     (TextStyle){painter->theme->faint, 0.75, .width = cells.width},
                     "Each box is a sector of 32 bytes. The lanes use only its blue part.");
    if (card->access) {
        draw_lanes(pane, lanes, card);
        draw_arcs(pane, lanes, card, &ends, progress);
    }
    if (card->is_faded)
        painter_box(painter, rect_inset(box, -0.3 * em, -0.1 * em), 0, painter->theme->panel, 0.62);
}

static Card card_of(const Pane *pane, uint64_t tick, unsigned warp, unsigned index) {
    const TraceAccess *access =
        trace_access(pane->trace, trace_statement(pane->trace, tick, warp), index);
    const int lane = warp == pane->report->cursor.warp ? trace_report_lane(pane->report) : -1;
    return (Card){trace_array(pane->trace, access->array), access, tick, warp,
                  lane < 0 ? 0 : 1U << lane};
}

// At either access of a race, both are shown.
static unsigned cards_of_race(const Pane *pane, Card *cards) {
    const TraceMatch *marks = pane->report->marks;
    bool is_there = false;
    for (int i = 0; i < 2; i++) {
        if (!marks[i].is_found || marks[i].access < 0 ||
            !trace_has_tick(pane->trace, marks[i].tick))
            return 0;
        is_there |= marks[i].tick == pane->report->cursor.tick &&
                    marks[i].warp == pane->report->cursor.warp;
    }
    for (int i = 0; is_there && i < 2; i++) {
        const TraceMatch mark = marks[i ^ (marks[1].tick < marks[0].tick)];
        cards[i] = card_of(pane, mark.tick, mark.warp, (unsigned)mark.access);
        cards[i].stressed = 1U << mark.lane;
        cards[i].is_race = true;
    }
    return is_there ? 2 : 0;
}

// Between accesses it shows the shared arrays, or else the last accesses, faded.
static unsigned choose_cards(const Pane *pane, unsigned room, Card *cards) {
    const Trace *trace = pane->trace;
    TraceCursor at = pane->report->cursor;
    unsigned count = cards_of_race(pane, cards);
    const bool has_access = trace_report_statement(pane->report)->access_count > 0;
    for (unsigned i = 0; !has_access && i < trace->arrays->len && count < room; i++) {
        cards[count] = (Card){trace_array(trace, i), NULL, at.tick, at.warp};
        count += shows_grid(&cards[count]);
    }
    const TraceMatch last = trace_find(trace, &(TraceFilter){.end_tick = at.tick + 1,
                                                             .takes_last = true,
                                                             .has_warp = true,
                                                             .warp = at.warp,
                                                             .needs_access = true});
    if (count > 0 || !last.is_found)
        return count;
    const unsigned total = trace_statement(trace, last.tick, at.warp)->access_count;
    const unsigned first =
        at.access < 0 ? 0
                      : MIN((unsigned)at.access / MAX(room, 1) * room, total - MIN(total, room));
    for (; count < room && first + count < total; count++) {
        // If they do not all fit, the last one, which is usually the store, is still shown.
        const unsigned index =
            at.access < 0 && count + 1 == room && count > 0 ? total - 1 : first + count;
        cards[count] = card_of(pane, last.tick, at.warp, index);
        cards[count].is_faded = !has_access || (at.access >= 0 && index != (unsigned)at.access &&
                                                !pane->report->remark);
    }
    return count;
}

static void draw_sentence(const Pane *pane, KsRect box, unsigned shown) {
    const Painter *painter = pane->painter;
    const TraceCursor at = pane->report->cursor;
    const TraceStatement *statement = trace_report_statement(pane->report);
    const bool is_divergent =
        statement->active && statement->active != (statement->live & ~statement->waiting);
    g_autofree char *sentence = trace_statement_sentence(pane->trace, at.tick, at.warp);
    g_autofree char *more = g_strdup_printf("%u of %u accesses", shown, statement->access_count);
    if (shown < statement->access_count)
        box.width -=
            painter_text(painter, box.x + box.width, box.y + 0.25 * painter->em,
                         (TextStyle){painter->theme->faint, 0.75, .align = ALIGN_RIGHT}, more)
                .width;
    painter_text(painter, box.x, box.y,
                 (TextStyle){is_divergent ? painter->theme->warning : painter->theme->text, 1.02,
                             .width = box.width},
                 sentence);
}

void trace_memory_draw(const Pane *pane) {
    const double em = pane->painter->em;
    const double gap = 0.45 * em;
    KsRect box = pane_begin_card(pane->painter, pane->box);
    const double room = box.height - 1.7 * em + gap;
    Card cards[MAX_CARDS];
    const unsigned count = choose_cards(
        pane, (unsigned)CLAMP(room / (min_card_height * em + gap), 1, MAX_CARDS), cards);
    TraceAccess racing[MAX_CARDS]; // Their costs would only distract from the race.
    for (unsigned i = 0; i < count && cards[i].is_race; i++) {
        racing[i] = *cards[i].access;
        racing[i].cost = racing[i].ideal;
        cards[i].access = &racing[i];
    }
    draw_sentence(pane, box, count);
    box.y += 1.7 * em;
    // Each card gets the least that it needs, and a share of the rest by what more it would like.
    double wanted = 0;
    for (unsigned i = 0; i < count; i++)
        wanted += fmax(wanted_height(pane, &cards[i]) - min_card_height, 0.1) * em;
    const double share = fmin((room - count * (min_card_height * em + gap)) / wanted, 1.4);
    for (unsigned i = 0; i < count; i++) {
        box.height = (min_card_height +
                      share * fmax(wanted_height(pane, &cards[i]) - min_card_height, 0.1)) *
                     em;
        // While the trace plays, the statement's accesses take their turns.
        const double progress =
            cards[i].is_faded ? 1 : CLAMP(pane->report->progress * 1.15 * count - i, 0, 1);
        draw_card(pane, box, &cards[i], progress);
        box.y += box.height + gap;
    }
}
