#include "ui/trace_cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// In ems.
static const double label_size = 0.68;
static const double label_height = 1;
static const double min_number_size = 0.52;
static const double min_row_height = 0.24;
static const double legible_row_height = 0.82; // Such a row has room for numbers.
static const double max_row_height = 1.7;
enum { MAX_COLUMNS = 130, MAX_FLOAT_DIGITS = 5 };

// Writes a value in a cell, with as many digits as fit. A narrow cell gets no rounded integer.
static void draw_value(const Painter *painter, KsRect cell, Colour colour, KsType type,
                       const uint8_t *bytes, size_t size) {
    const double em = painter->em;
    const double font = fmin(0.7, cell.height / em * 0.76);
    const double width = cell.width - fmax(0.2 * em, 0.12 * cell.width);
    const size_t room = (size_t)fmax(width / (CODE_ADVANCE * min_number_size * em), 0);
    ShortString text = trace_value_text(type, bytes, size);
    if (text.text[0] != '(' && room >= 3 && (room > 4 || strchr(text.text, '.')))
        text = format_to_fit(text.text, trace_number(type, bytes, size),
                             strchr(text.text, '.') ? MIN(room, MAX_FLOAT_DIGITS) : room);
    const size_t length = strlen(text.text);
    if (font >= min_number_size && length > 0 && length <= room)
        painter_code(painter, cell.x + cell.width / 2, cell.y + cell.height / 2,
                     (TextStyle){colour,
                                 fmin(font, floor(width / (CODE_ADVANCE * (double)length)) / em),
                                 .align = ALIGN_CENTRE},
                     text.text);
}

static Lanes followed_lane(const Pane *pane, const TraceAccess *access) {
    const int lane = trace_report_lane(pane->report);
    const TraceStatement *statement = trace_report_statement(pane->report);
    const bool is_own = statement->access_count > 0 &&
                        access >= trace_access(pane->trace, statement, 0) &&
                        access < trace_access(pane->trace, statement, statement->access_count);
    return lane >= 0 && is_own ? 1U << lane : 0;
}

// Global memory.

static int64_t sector_of(int64_t offset) {
    return offset / SECTOR_SIZE - (offset % SECTOR_SIZE < 0);
}

static int compare_offsets(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

typedef struct {
    unsigned count;
    int64_t first_used[WARP_SIZE]; // The lowest offset that a lane has in each.
    double starts[WARP_SIZE];      // In the widths of a sector.
    double length;
} Sectors;

static Sectors sectors_of(const TraceAccess *access) {
    int64_t offsets[WARP_SIZE];
    unsigned count = 0;
    EACH_LANE (lane, access->lanes)
        offsets[count++] = access->offsets[lane];
    qsort(offsets, count, sizeof *offsets, compare_offsets);
    Sectors sectors = {0};
    for (unsigned i = 0; i < count; i++) {
        const int64_t step = i == 0 ? 1 : sector_of(offsets[i]) - sector_of(offsets[i - 1]);
        if (step == 0)
            continue;
        sectors.first_used[sectors.count] = offsets[i];
        sectors.starts[sectors.count++] = sectors.length + (step > 1 ? 0.3 : 0);
        sectors.length = sectors.starts[sectors.count - 1] + 1;
    }
    return sectors;
}

ArcEnds trace_draw_sectors(const Pane *pane, KsRect box, const TraceAccess *access) {
    const Painter *painter = pane->painter;
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const TraceArray *array = trace_array(pane->trace, access->array);
    const Sectors sectors = sectors_of(access);
    const double width = box.width / fmax(sectors.length, 4);
    const double left = box.x + (box.width - width * sectors.length) / 2;
    const double height = box.height - label_height * em;
    const bool is_poor = access->cost > access->ideal;
    ArcEnds ends = {.poor = access->stray};
    double label_end = box.x;
    for (unsigned i = 0; i < sectors.count; i++) {
        const KsRect sector = {left + sectors.starts[i] * width, box.y, width, height};
        const int64_t start = sector_of(sectors.first_used[i]) * SECTOR_SIZE;
        painter_box(painter, sector, 0,
                    is_poor ? colour_mix(theme->panel, theme->warning, 0.4) : theme->raised, 1);
        EACH_LANE (lane, access->lanes) {
            const int64_t within = access->offsets[lane] - start;
            if (within < 0 || within >= SECTOR_SIZE)
                continue;
            const KsRect bytes = {
                sector.x + width * (double)within / SECTOR_SIZE, box.y,
                fmax(width * (double)MIN(access->size, SECTOR_SIZE - within) / SECTOR_SIZE, 2),
                height};
            const KsRect cell = cell_of(painter, bytes, (Size){1, 1}, 0, 0);
            const bool is_stray = access->stray >> lane & 1;
            painter_box(painter, cell, 0, is_stray ? theme->warning : theme->theory, 1);
            if (!is_stray)
                draw_value(painter, cell, theme->panel,
                           trace_type_at(array, access->offsets[lane], access->size),
                           trace_value(pane->trace, access, lane), access->size);
            ends.at[lane] = (KsPoint){bytes.x + bytes.width / 2, box.y};
        }
        painter_frame(painter, rect_inset(sector, -0.5, -1), em / 16,
                      is_poor ? theme->warning : theme->text);
        const Phrase label = trace_element_text(array, sectors.first_used[i]);
        const double label_width = (double)strlen(label.text) * CODE_ADVANCE * label_size * em;
        const double x = sector.x + width * (double)(sectors.first_used[i] - start) / SECTOR_SIZE;
        if (x < label_end || x + label_width > box.x + box.width + 0.5 * em)
            continue;
        painter_code(painter, x, box.y + height + 0.65 * em, (TextStyle){theme->faint, label_size},
                     label.text);
        label_end = x + label_width + em;
    }
    return ends;
}

ArcEnds trace_draw_source_lanes(const Pane *pane, KsRect box, const TraceAccess *access) {
    const Painter *painter = pane->painter;
    const Size cells = {WARP_SIZE, 1};
    ArcEnds ends = {.poor = access->stray};
    box.height -= label_height * painter->em;
    for (unsigned source = 0; source < WARP_SIZE; source++)
        painter_box(painter, cell_of(painter, box, cells, source, 0), 0, painter->theme->raised, 1);
    EACH_LANE (lane, access->lanes) {
        const KsRect cell =
            cell_of(painter, box, cells, (double)access->offsets[lane] / WORD_SIZE, 0);
        painter_box(painter, cell, 0,
                    access->stray >> lane & 1 ? painter->theme->warning : painter->theme->theory,
                    1);
        draw_value(painter, cell, painter->theme->panel, KS_STRUCT,
                   trace_value(pane->trace, access, lane), WORD_SIZE);
        ends.at[lane] = (KsPoint){cell.x + cell.width / 2, cell.y};
    }
    painter_text(painter, box.x, box.y + box.height + 0.1 * painter->em,
                 (TextStyle){painter->theme->faint, label_size}, "the value that each lane offers");
    return ends;
}

// Shared memory.

// A shared array, cut into rows of cells.
typedef struct {
    bool is_by_bank;
    uint64_t cell_size, columns, rows;
    uint64_t skipped; // The cells of the first row that lie before the array.
} Rows;

static Rows rows_of(const Pane *pane, const TraceArray *array, const TraceAccess *access) {
    const SharedLayout layout = pane->report->layout;
    const uint32_t *dimensions = array->info.declaration.dimensions;
    Rows rows = {layout == LAYOUT_BANKS || (layout == LAYOUT_AUTOMATIC && access &&
                                            trace_access_suits_banks(pane->trace, access)),
                 WORD_SIZE, BANKS};
    if (rows.is_by_bank) {
        rows.skipped = array->shared_offset / WORD_SIZE % BANKS;
    } else {
        rows.cell_size = array->info.element_size > 0 ? array->info.element_size : WORD_SIZE;
        for (unsigned axis = 1; axis < MAX_DIMENSIONS && dimensions[axis] > 0 && dimensions[0] > 0;
             axis++)
            rows.columns = dimensions[axis] <= MAX_COLUMNS ? dimensions[axis] : BANKS;
    }
    rows.rows = (rows.skipped + (array->size - 1) / rows.cell_size) / rows.columns + 1;
    return rows;
}

uint64_t trace_shared_rows(const Pane *pane, const TraceArray *array, const TraceAccess *access) {
    return rows_of(pane, array, access).rows;
}

static uint64_t cell_for(const Rows *rows, const TraceArray *array, int64_t offset) {
    return rows->skipped + (uint64_t)CLAMP(offset, 0, (int64_t)array->size - 1) / rows->cell_size;
}

// Returns each row's place on screen, or -1. If not all fit, those that are used come first, and
// then their neighbours.
static int *choose_rows(const Rows *rows, const TraceArray *array, const TraceAccess *access,
                        uint64_t room, int *count) {
    int *places = g_new0(int, rows->rows);
    uint64_t chosen = 0;
    for (uint64_t distance = 0; chosen < MIN(room, rows->rows); distance++) {
        EACH_LANE (lane, access ? access->lanes : 1) {
            const uint64_t own =
                access ? cell_for(rows, array, access->offsets[lane]) / rows->columns : 0;
            const uint64_t near[] = {own + distance, own - distance};
            for (size_t i = 0; i < G_N_ELEMENTS(near); i++)
                if (near[i] < rows->rows && !places[near[i]] && (chosen < room || distance == 0))
                    places[near[i]] = (int)++chosen;
        }
    }
    *count = 0;
    for (uint64_t row = 0; row < rows->rows; row++)
        places[row] = places[row] ? (*count)++ : -1;
    return places;
}

static uint64_t used_rows(const Rows *rows, const TraceArray *array, const TraceAccess *access) {
    int count = 0;
    g_free(choose_rows(rows, array, access, 1, &count));
    return (uint64_t)count;
}

typedef struct {
    const Pane *pane;
    const TraceArray *array;
    Rows rows;
    KsRect box;
    int *places;
    int place_count;
    const uint8_t *bytes, *is_written; // From the start of the array.
} SharedGrid;

static KsRect grid_cell(const SharedGrid *grid, uint64_t cell) {
    const int row = grid->places[cell / grid->rows.columns];
    return cell_of(grid->pane->painter, grid->box,
                   (Size){(int)grid->rows.columns, grid->place_count},
                   (double)(cell % grid->rows.columns), row);
}

static void draw_contents(const SharedGrid *grid) {
    const Painter *painter = grid->pane->painter;
    const Theme *theme = painter->theme;
    const TraceArray *array = grid->array;
    const size_t size = grid->rows.cell_size;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t at = 0; at + size <= array->size; at += size) {
        const double value =
            grid->is_written[at] ? trace_number(array->type, grid->bytes + at, size) : NAN;
        low = fmin(low, value);
        high = fmax(high, value);
    }
    for (size_t at = 0; at + size <= array->size; at += size) {
        const uint64_t index = grid->rows.skipped + at / size;
        if (grid->places[index / grid->rows.columns] < 0)
            continue;
        const KsRect cell = grid_cell(grid, index);
        const double level =
            (trace_number(array->type, grid->bytes + at, size) - low) / (high - low);
        const Colour shade =
            colour_mix(theme->raised, theme->faint, 0.08 + (level > 0 ? 0.32 * fmin(level, 1) : 0));
        painter_box(painter, cell, 0,
                    grid->is_written[at] ? shade : colour_mix(theme->panel, theme->raised, 0.45),
                    1);
        if (grid->is_written[at])
            draw_value(painter, cell, theme->text, array->type, grid->bytes + at, size);
    }
}

// Returns the lanes that want another word of the same bank as this one.
static Lanes rivals_of(const TraceAccess *access, unsigned lane) {
    const int64_t word = access->offsets[lane] / WORD_SIZE;
    Lanes rivals = 0;
    EACH_LANE (other, access->lanes & ~access->stray) {
        const int64_t distance = access->offsets[other] / WORD_SIZE - word;
        rivals |= (Lanes)(distance != 0 && distance % BANKS == 0) << other;
    }
    return rivals;
}

static ArcEnds draw_used_cells(const SharedGrid *grid, const TraceAccess *access) {
    const Pane *pane = grid->pane;
    const Painter *painter = pane->painter;
    ArcEnds ends = {.poor = access->stray};
    EACH_LANE (lane, access->lanes) {
        ends.poor |= (Lanes)(access->cost > access->ideal && rivals_of(access, lane)) << lane;
        const int64_t offset = access->offsets[lane];
        const uint64_t first = cell_for(&grid->rows, grid->array, offset);
        KsRect cell = grid_cell(grid, first);
        const uint64_t span = MIN(MAX(access->size / grid->rows.cell_size, 1),
                                  grid->rows.columns - first % grid->rows.columns);
        cell.width += (double)(span - 1) * grid->box.width / (double)grid->rows.columns;
        ends.at[lane] = (KsPoint){cell.x + cell.width / 2,
                                  cell.y + (cell.height > 0.6 * painter->em ? 0 : cell.height / 2)};
        if (access->stray >> lane & 1) { // It points just outside the array.
            ends.at[lane].x =
                offset < 0 ? cell.x - 0.5 * painter->em : cell.x + cell.width + 0.4 * painter->em;
            continue;
        }
        painter_box(painter, cell, 0,
                    ends.poor >> lane & 1 ? painter->theme->warning : painter->theme->theory, 1);
        draw_value(painter, cell, painter->theme->panel, grid->array->type,
                   trace_value(pane->trace, access, lane), access->size);
    }
    EACH_LANE (lane, followed_lane(pane, access) & access->lanes & ~access->stray)
        painter_frame(
            painter,
            rect_inset(grid_cell(grid, cell_for(&grid->rows, grid->array, access->offsets[lane])),
                       -1, -1),
            painter->em / 8, painter->theme->accent);
    return ends;
}

static void draw_axes(const SharedGrid *grid) {
    const Painter *painter = grid->pane->painter;
    const double em = painter->em;
    const Rows *rows = &grid->rows;
    const bool is_matrix =
        !rows->is_by_bank && grid->array->info.declaration.dimensions[1] == rows->columns;
    const TextStyle style = {painter->theme->faint, 0.6, .align = ALIGN_RIGHT};
    double next_y = -INFINITY;
    for (uint64_t row = 0; row < rows->rows; row++) {
        const KsRect cell =
            grid->places[row] < 0 ? (KsRect){0} : grid_cell(grid, row * rows->columns);
        if (cell.height <= 0 || cell.y < next_y)
            continue;
        painter_code(
            painter, grid->box.x - 0.3 * em, cell.y + cell.height / 2, style,
            format_count(is_matrix ? row : MAX(row * rows->columns, rows->skipped) - rows->skipped)
                .text);
        next_y = cell.y + (cell.height > 0.75 * em ? 0 : 1.2 * em);
    }
    const double pitch = grid->box.width / (double)rows->columns;
    const double y = grid->box.y + grid->box.height + 0.5 * em;
    uint64_t step = 1;
    while ((double)step * pitch < 1.05 * em)
        step *= 2;
    for (uint64_t column = 0; column < rows->columns; column += step)
        painter_code(painter, grid->box.x + ((double)column + 0.5) * pitch, y,
                     (TextStyle){rows->is_by_bank ? painter->theme->accent : style.colour,
                                 style.size, .align = ALIGN_CENTRE},
                     format_count(column).text);
    painter_code(painter, grid->box.x - 0.1 * em, y,
                 (TextStyle){rows->is_by_bank ? painter->theme->accent : style.colour, style.size,
                             true, ALIGN_RIGHT},
                 rows->is_by_bank ? "bank"
                 : is_matrix      ? "col"
                                  : "+");
}

ArcEnds trace_draw_shared(const Pane *pane, KsRect box, const TraceArray *array,
                          const TraceAccess *access, uint64_t tick) {
    const double em = pane->painter->em;
    g_autofree uint8_t *memory = trace_shared_memory(pane->trace, tick);
    SharedGrid grid = {pane,
                       array,
                       rows_of(pane, array, access),
                       box,
                       .bytes = memory + array->shared_offset,
                       memory + pane->trace->shared_size + array->shared_offset};
    const double height = fmax(box.height - label_height * em, 1);

    // Rows that an access does not use give way, if that makes room for the numbers.
    const uint64_t legible_rows = (uint64_t)fmax(height / (legible_row_height * em), 1);
    const uint64_t room = access && used_rows(&grid.rows, array, access) <= legible_rows
                              ? legible_rows
                              : (uint64_t)fmax(height / (min_row_height * em), 1);
    g_autofree int *places = grid.places =
        choose_rows(&grid.rows, array, access, room, &grid.place_count);
    grid.box.height = fmin(height, max_row_height * em * grid.place_count);
    draw_contents(&grid);
    draw_axes(&grid);
    return access ? draw_used_cells(&grid, access) : (ArcEnds){0};
}
