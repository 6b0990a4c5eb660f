#include "io/dataset_rows.h"

#include <string.h>

#include "base/error.h"
#include "io/table_rows.h"

static const char *const class_headings[] = {"class", "label", "target"};

static bool is_class_heading(const char *cell, const char *wanted) {
    g_autofree char *joined = g_strdelimit(g_strdup(cell), " ", '_'); // As --set takes no spaces.
    return *wanted ? names_match(cell, wanted) || names_match(joined, wanted)
                   : names_find(NAMES(class_headings, G_N_ELEMENTS(class_headings)), cell, "",
                                NULL) >= 0;
}

// Returns the cell that heads the classes, or else the count of cells. The last is preferred, and
// then the first.
static size_t find_class_heading(const Row *row, const char *wanted) {
    if (is_class_heading(row_cell(row, row->filled - 1), wanted))
        return row->filled - 1;
    size_t cell = 0;
    while (cell < row->filled && !is_class_heading(row_cell(row, cell), wanted))
        cell++;
    return cell;
}

// These words show that a row is a header, and do not choose a column.
static bool ends_with_class_word(const Row *row, const char *wanted) {
    const char *last = row_cell(row, row->filled - 1);
    return is_class_heading(last, wanted) ||
           g_regex_match_simple("^(class|label|target|category|species|group|type)(es|s)?$", last,
                                G_REGEX_CASELESS, 0);
}

static bool has_class_word(const Row *row, const char *wanted) {
    return find_class_heading(row, wanted) < row->filled || ends_with_class_word(row, wanted);
}

// A header is known by such a word or by an ID's heading, and by a row of its width below it. A row
// of units may lie between the two, and is then refused.
static size_t rate_header(const Row *row, Cursor below, const void *wanted) {
    g_autoptr(Row) next = row_new();
    const bool has_id =
        names_match(row_cell(row, 0), "id") || names_match(row_cell(row, 0), "name");
    if (row->filled < 2 || !(has_id || has_class_word(row, wanted)) || count_values(row) > 0 ||
        !next_row(next, &below, row->separator))
        return 0;

    // A comment may be prose with as many words as there are columns.
    if (row->comment && row->separator == ' ' && !ends_with_class_word(row, wanted))
        return 0;
    if (count_values(next) == 0 && next->count == row->count && !row->comment &&
        row->separator != ' ')
        next_row(next, &below, row->separator);

    // R gives the rows' numbers no heading. Those must not pass for a coordinate.
    const bool is_numbered =
        g_str_equal(row_cell(next, 0), "1") && !row->comment && ends_with_class_word(row, wanted);
    return count_values(next) > 0 && next->filled <= row->filled + is_numbered &&
           next->count + 1 >= row->filled;
}

bool points_find_layout(TableLayout *layout, Cursor start, const char *class_column,
                        GError **error) {
    return table_layout_find(layout, start, (TableRules){rate_header, class_column, true}, error);
}

static bool has_last_cell_below(const Row *row, Cursor cursor) {
    g_autoptr(Row) other = row_new();
    while (cursor.line < row->line + MAX_TITLE_LINES && next_row(other, &cursor, row->separator))
        if (!g_string_equal(other->text, row->text) &&
            names_match(row_cell(other, other->filled - 1), row_cell(row, row->filled - 1)))
            return true;
    return false;
}

// Whether a row of numbers is really a header: ",0,1", "0,1,2,3" or "0,1,2,pet" as pandas writes
// them, or "400,410,class". The row "0,1,cat" is a point.
static bool is_numbered_header(const TableLayout *layout) {
    enum { MIN_NUMBERED_WIDTH = 4 }; // A shorter count from zero is a likely point.
    g_autoptr(Row) row = peek_row(layout->first, layout->separator);
    if (*row_cell(row, 0) == '\0')
        return row->filled > 2 && count_numbered(row, 1) + 2 >= row->filled;
    const char *last = row_cell(row, row->filled - 1);
    const bool ends_with_name = !is_number(last) && !means_unknown(last);
    const bool is_count =
        row->filled >= MIN_NUMBERED_WIDTH && count_numbered(row, 0) + ends_with_name == row->filled;
    return (is_count || has_class_word(row, layout->rules.data)) &&
           (find_class_heading(row, layout->rules.data) + 1 < row->filled ||
            !has_last_cell_below(row, layout->first));
}

// Returns the name of each cell of a row, from the header or from ARFF's declarations, or NULL.
static Row *column_names(const TableLayout *layout) {
    Row *names = row_new();
    for (size_t i = 0; layout->header && i < layout->width; i++)
        row_add_cell(names,
                     (Line){row_cell(layout->header, i), strlen(row_cell(layout->header, i))});
    g_autoptr(GRegex) attribute =
        g_regex_new("(?:^|[\r\n])\\s*@attribute\\s+(?|'([^'\r\n]*)'|\"([^\"\r\n]*)\"|(\\S+))",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(attribute, layout->start.next,
                       layout->header ? 0 : layout->first.next - layout->start.next, 0, 0, &match,
                       NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        row_add_cell(names, (Line){name, strlen(name)});
    }
    if (names->count == 0)
        g_clear_pointer(&names, row_free);
    return names;
}

typedef struct {
    Points *points;
    ClassRules rules;
    char *roles; // For each cell after any index.
    bool is_arff;
    GString *carried;
    size_t carried_header; // How much of that the header has filled.
    size_t capacity;       // In rows.
    size_t short_line;     // The first row that ends before its class, or zero.
} Progress;

static void progress_clear(Progress *progress) {
    g_clear_pointer(&progress->points, points_free);
    g_free(progress->roles);
    g_string_free(progress->carried, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)

static void carry(Progress *progress, const char *cell) {
    g_autofree char *text = name_read(cell);
    g_string_append_len(progress->carried, text, (gssize)strlen(text) + 1);
}

static bool assign_roles(Progress *progress, TableLayout *layout, GError **error) {
    const char *wanted = layout->rules.data;
    Dataset *dataset = progress->points->dataset;
    g_autoptr(Row) names = column_names(layout);
    progress->is_arff = names && !layout->header;
    if (names && names->count != layout->width)
        return refusal(error, "line %zu has %zu cells, but there are %zu attributes",
                       layout->width_line, layout->width, names->count);
    const size_t headed = names ? find_class_heading(names, wanted) : SIZE_MAX;
    if (*wanted && (!names || headed == names->filled))
        return refusal(error, "no column is headed '%s', which is to hold the classes", wanted);
    const size_t class_cell = names && headed < names->filled ? headed : layout->width - 1;
    layout->rules.ends_with_label = class_cell + 1 == layout->width;
    progress->roles = g_malloc0(layout->width + 1);
    dataset->columns = names ? g_new0(char *, layout->width + 1) : NULL;
    for (size_t cell = layout->has_index; cell < layout->width; cell++) {
        const char *name = names ? row_cell(names, cell) : "";
        const ColumnRole role = cell == class_cell ? ROLE_CLASS
                                : names_match(name, "id") || names_match(name, "name")
                                    ? ROLE_CARRIED
                                    : ROLE_COORDINATE;
        progress->roles[cell - layout->has_index] = (char)role;
        if (role == ROLE_CARRIED)
            carry(progress, name);
        if (role == ROLE_COORDINATE && names)
            dataset->columns[dataset->dimensions] = name_read(name);
        dataset->dimensions += role == ROLE_COORDINATE;
    }
    if (names)
        dataset->columns[dataset->dimensions] = name_read(row_cell(names, class_cell));
    progress->carried_header = progress->carried->len;
    if (dataset->dimensions > KS_MOST_DIMENSIONS)
        return refusal(error, "line %zu: the points have %zu dimensions, and the limit is %d",
                       layout->width_line, dataset->dimensions, KS_MOST_DIMENSIONS);
    return dataset->dimensions > 0 ||
           refusal(error, "line %zu: a row needs at least one coordinate and a class",
                   layout->width_line);
}

// Returns a value without its single quotes, or without the comment that follows it.
static char *arff_value(const char *cell) {
    const char *close = *cell == '\'' ? strchr(cell + 1, '\'') : NULL;
    return close ? g_strndup(cell + 1, (size_t)(close - cell - 1))
                 : g_strchomp(g_strndup(cell, strcspn(cell, "%")));
}

static bool read_class(RowReader *reader, size_t cell, double *value, GError **error) {
    Points *points = ((Progress *)reader->data)->points;
    const char *text = row_cell(reader->row, cell);
    g_autofree char *bare = ((Progress *)reader->data)->is_arff ? arff_value(text) : NULL;
    text = bare ? bare : text;
    const Spelling *spelling =
        classes_add(points->classes, text, reader->thousands, reader->row->line, error);
    if (!spelling)
        return error_at_cell(reader, reader->row->line, cell, error);
    points->unlabelled += spelling->class == UNKNOWN_CLASS;
    points->has_minus_one |= spelling->class == UNKNOWN_CLASS && is_number(text);
    points->dataset->row_spellings[reader->rows] =
        (uint16_t)(spelling - points->classes->spellings);
    *value = spelling->class;
    return true;
}

static bool take_row(RowReader *reader, GError **error) {
    Progress *progress = reader->data;
    Points *points = progress->points;
    Dataset *dataset = points->dataset;
    const size_t stride = dataset->dimensions + 1;
    if (reader->rows == 0) {
        g_clear_pointer(&points->classes, classes_free);
        *points = (Points){dataset, classes_new(progress->rules)};
        g_string_truncate(progress->carried, progress->carried_header);
    }
    if (reader->row->count < reader->layout->width && progress->short_line == 0)
        progress->short_line = reader->row->line;
    if (reader->rows == progress->capacity) {
        progress->capacity = MIN(2 * progress->capacity + 1, reader->max_rows);
        dataset->values = g_renew(double, dataset->values, stride * progress->capacity);
        dataset->row_spellings = g_renew(uint16_t, dataset->row_spellings, progress->capacity);
    }
    double *values = &dataset->values[reader->rows * stride];
    double *class = values + dataset->dimensions;
    size_t cell = reader->layout->has_index;
    for (const char *role = progress->roles; *role; role++, cell++) {
        if (*role == ROLE_CARRIED)
            carry(progress, row_cell(reader->row, cell));
        else if (*role == ROLE_CLASS && !read_class(reader, cell, class, error))
            return false;
        if (*role != ROLE_COORDINATE || rows_read_number(reader, cell, values++, error))
            continue;
        const char *text = row_cell(reader->row, cell);
        const bool is_name = g_ascii_isalpha(*text) && !is_value(text) && !means_unknown(text);
        g_autoptr(GError) plain = error ? g_steal_pointer(error) : NULL;
        return refusal(
            error, "%s%s", plain ? plain->message : "",
            is_name ? "; a column of names must be the last, or be headed class, id or name" : "");
    }
    return true;
}

// Refuses a first row such as "1,5 cat", which is a valid point with either separator.
static bool check_separator(const TableLayout *layout, GError **error) {
    g_autoptr(Row) spaced = peek_row(layout->first, ' ');
    const char *first = row_cell(spaced, 0);
    return layout->separator != ',' || spaced->filled < 2 || !is_number(first) ||
           !strchr(first, ',') || *row_cell(spaced, 1) == ',' ||
           refusal(error,
                   "line %zu, column 1: '%s' could be one number or two; use decimal points, or "
                   "put a header such as 'x,class' above the rows",
                   spaced->line, cell_excerpt(first).text);
}

// Only the whole file shows what its marks for an unknown class mean. They seldom differ from the
// defaults, so the file is simply read again when they do.
static bool read_rows(RowReader *reader, bool is_counted, GError **error) {
    Progress *progress = reader->data;
    g_autoptr(GError) too_long = NULL;
    if (reader->max_rows < KS_MOST_EXAMPLES &&
        !check_row_count(reader->layout->body, reader->max_rows, &too_long))
        return refusal(error, "%s with %zu dimensions (%s coordinates in all)", too_long->message,
                       reader->numbers, format_rounded(KS_MOST_COORDINATES).text);
    if (!rows_read(reader, error))
        return false;
    if (!is_counted)
        progress->rules = classes_rules(progress->points->classes);
    if (memcmp(&progress->rules, &(ClassRules){0}, sizeof progress->rules) != 0 &&
        !rows_read(reader, error))
        return false;

    // A row that is one cell short lacks either its class or a coordinate. It is accepted only if
    // all classes are names. With only one, the row that has it may have a cell too many instead.
    const Classes *classes = progress->points->classes;
    return progress->short_line == 0 ||
           ((reader->layout->header || classes->count > 1) &&
            classes_count_numbers(classes) == 0) ||
           refuse_width(reader, progress->short_line, reader->layout->width - 1, error);
}

Points *points_read(TableLayout *layout, bool is_counted, GError **error) {
    if (!layout->header && is_numbered_header(layout))
        table_layout_take_first_as_header(layout);
    g_auto(Progress) progress = {g_new0(Points, 1), .carried = g_string_new(NULL)};
    Dataset *dataset = progress.points->dataset = g_new0(Dataset, 1);
    if ((!layout->header && !check_separator(layout, error)) ||
        !assign_roles(&progress, layout, error))
        return NULL;
    RowReader reader = {layout,
                        take_row,
                        &progress,
                        MIN(KS_MOST_EXAMPLES, KS_MOST_COORDINATES / dataset->dimensions),
                        dataset->dimensions,
                        *progress.roles != ROLE_COORDINATE};
    if (!read_rows(&reader, is_counted, error))
        return NULL;
    dataset->rows = reader.rows;
    if (progress.carried->len > 0)
        dataset->carried = g_bytes_new(progress.carried->str, progress.carried->len);
    if (dataset->carried || !layout->rules.ends_with_label)
        dataset->roles = g_steal_pointer(&progress.roles);
    return g_steal_pointer(&progress.points);
}

void points_free(Points *points) {
    g_clear_pointer(&points->dataset, dataset_free);
    g_clear_pointer(&points->classes, classes_free);
    g_free(points);
}
