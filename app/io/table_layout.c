#include "io/table_layout.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "io/table_numbers.h"

Row *peek_row(Cursor cursor, char separator) {
    Row *row = row_new();
    row_read(row, &cursor, separator, NULL);
    return row;
}

bool next_row(Row *row, Cursor *cursor, char separator) {
    while (!cursor_at_end(*cursor) && row_read(row, cursor, separator, NULL))
        if (row->filled > 0 && !row->comment)
            return true;
    return false;
}

bool is_value(const char *cell) {
    double value;
    return is_number(cell) || number_read_nonfinite(cell, &value);
}

size_t count_values(const Row *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->filled; i++)
        count += is_value(row_cell(row, i));
    return count;
}

size_t count_numbered(const Row *row, size_t first) {
    size_t count = 0;
    while (strcmp(row_cell(row, first + count), format_count(count).text) == 0)
        count++;
    return count;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

// ARFF's declarations can have any number of numbers in them.
static bool is_blank_or_comment(const Row *row) {
    return row->filled == 0 || row->comment ||
           (*row->source.text == '@' && matches("^@(relation|attribute)\\b", row_cell(row, 0)));
}

enum { CLEAN_SCORE = 6 }; // For a row that is split into nothing but numbers.

// Rates how well its separator has split a row. Text counts against it, and a cell such as "5;6",
// in which numbers are still joined, rules it out.
static size_t rate_split(const Row *row) {
    size_t values = 0;
    size_t texts = 0;
    for (size_t i = 0; i < row->filled; i++) {
        const char *cell = row_cell(row, i);
        const bool is_text = *cell && !is_value(cell);
        if (is_text && strpbrk(cell, SEPARATORS) && strpbrk(cell, G_CSET_DIGITS) &&
            !cell[strspn(cell, SEPARATORS G_CSET_DIGITS ".+-eE")] && !matches("^\\d+-\\d", cell))
            return 0;
        values += *cell && !is_text;
        texts += is_text;
    }
    if (row->count < 2 || values == 0 || is_blank_or_comment(row))
        return 0;
    return texts == 0 ? CLEAN_SCORE : texts == 1 ? CLEAN_SCORE - 1 : values >= texts ? 2 : 1;
}

// Rates each separator over many rows, because a single row such as "1,5;cat" is ambiguous.
static char find_separator(Cursor start) {
    enum { COUNT = sizeof SEPARATORS - 1, DECISIVE_SCORE = 32 * CLEAN_SCORE };
    size_t scores[COUNT] = {0};
    size_t highest = 0;
    size_t one_column = 0; // The score for having no separator.
    for (Cursor cursor = start;
         cursor_in_titles(cursor, start) && MAX(highest, one_column) < DECISIVE_SCORE;
         cursor_take_line(&cursor))
        for (size_t i = 0; i < COUNT; i++) {
            g_autoptr(Row) row = peek_row(cursor, SEPARATORS[i]);
            scores[i] += rate_split(row);
            highest = MAX(highest, scores[i]);
            if (i == 0 && row->count == 1 && !row->comment &&
                !strpbrk(row_cell(row, 0), SEPARATORS) && is_value(row_cell(row, 0)))
                one_column += CLEAN_SCORE;
        }

    // A later separator needs a clear lead, or a title could tip the choice from tabs to spaces.
    size_t best = 0;
    for (size_t i = 1; i < COUNT; i++)
        if (2 * scores[i] > 3 * scores[best])
            best = i;
    return (char)(highest > 0 && highest >= one_column ? SEPARATORS[best]
                                                       : ','); // A later row may yet be "1,5".
}

// Whether a line is mostly numbers. Its words count too, so that a stray quote or another separator
// does not make it a title.
static bool has_numbers(const Row *row, TableRules rules) {
    const size_t values = count_values(row);
    size_t cells = 0;
    for (size_t i = 0; i < row->filled; i++)
        cells += *row_cell(row, i) != '\0';
    if (2 * values > cells || (rules.ends_with_label && cells == 2 && is_value(row_cell(row, 0))))
        return true;
    g_auto(GStrv) words = line_words(row->source);
    size_t numbers = 0;
    for (char **word = words; *word; word++)
        numbers += is_value(*word);
    return 2 * numbers > g_strv_length(words) && is_value(words[0]);
}

// Whether a row above the first good one is damaged data. Such a row must be refused, and not
// skipped as a title or a header. "1.5kg", "1+2i" and "about 1.5" resemble numbers, and "x1" or
// "Run 3" do not.
static bool is_damaged_row(const Row *row, const TableLayout *layout) {
    static const char *const missing[] = {"NA", "N/A", "n/a", "NULL", "null", "None", "-", NULL};
    const char *first = row_cell(row, 0);
    const size_t values = count_values(row);
    if (values >= layout->width || (layout->separator != ' ' && is_value(first)))
        return true;
    const bool lacks_label = layout->rules.ends_with_label && row->filled + 1 == layout->width &&
                             row->count >= layout->width;
    if (row->filled != layout->width && !lacks_label)
        return false;
    size_t resembling = 0;
    for (size_t i = 0; i < MIN(row->filled, 2); i++)
        resembling += matches("^\\PL*\\p{Nd}| -?\\d+[.,]\\d+$", row_cell(row, i));
    return values > 0 || g_strv_contains(missing, first) ||
           resembling == MIN(row->filled - (layout->rules.ends_with_label && !lacks_label), 2);
}

// Whether `row`, which begins at `start`, heads the first row. A list of names, such as "x,y",
// counts even if its width is wrong, so that the mistake is reported and not skipped as a title.
static bool is_header(const Row *row, Cursor start, const Row *first, const TableLayout *layout) {
    if (row->filled == layout->width ||
        (row->filled > first->filled && row->filled <= first->count))
        return true;
    if (layout->separator == ' ') // Between spaces, an index has no cell in the header.
        return row->filled + 1 == first->filled && strchr(" \"", *start.next) &&
               (strcmp(row_cell(first, 0), "0") == 0 || *first->source.text == '"');
    const bool is_padded = row->filled < first->filled && row->count >= first->filled;
    return !is_padded && row->filled > 1 && count_values(row) == 0 &&
           !memchr(row->source.text, ' ', row->source.length);
}

static void use_header(TableLayout *layout, Cursor line, char separator) {
    g_clear_pointer(&layout->header, row_free);
    Row *header = layout->header = row_new();
    row_read(header, &line, separator, NULL);
    layout->body = line;
    layout->width = header->filled;
    layout->width_line = header->line;
    layout->has_index = header->filled > 1 && *row_cell(header, 0) == '\0';
}

void table_layout_take_first_as_header(TableLayout *layout) {
    use_header(layout, layout->first, layout->separator);
}

// Takes the line if the rules know it for a better header than any so far, under any separator.
// Of two that are level, the later wins, unless it is only a comment.
static bool try_known_header(TableLayout *layout, Cursor line) {
    bool is_known = false;
    for (const char *separator = SEPARATORS; layout->rules.rate_header && *separator; separator++) {
        Cursor below = line;
        g_autoptr(Row) row = row_new();
        row_read(row, &below, *separator, NULL);
        const size_t rating = layout->rules.rate_header(row, below, layout->rules.data);
        const bool wins_tie = layout->header && layout->header->line != row->line &&
                              (!row->comment || layout->header->comment);
        if (rating > 0 && (rating > layout->rating || (rating == layout->rating && wins_tie))) {
            use_header(layout, line, *separator);
            layout->rating = rating;
        }
        is_known |= rating > 0;
    }
    return is_known;
}

// Finds the first line of numbers, and any header that the rules know. Titles above such a header
// may be numbers too, as long as they do not look like its rows. Returns the last line that it has
// looked at.
static size_t find_key_lines(TableLayout *layout, Cursor start) {
    enum { MAX_NUMERIC_TITLES = 3 };
    Cursor with_a_number = {0}; // Reading from here will at least name a cell that is wrong.
    Cursor above_that = {0};
    size_t titles = 0;
    size_t widest = 0;
    Cursor line = start;
    for (; cursor_in_titles(line, start); cursor_take_line(&line)) {
        g_autoptr(Row) row = peek_row(line, layout->separator);
        const bool is_data = !is_blank_or_comment(row) && has_numbers(row, layout->rules);
        const bool is_known = !is_data && row->filled > widest && try_known_header(layout, line);
        if (is_blank_or_comment(row))
            continue;
        if (layout->header && !is_known && count_values(row) > 0) {
            layout->numbers = layout->numbers.line > 0 ? layout->numbers : line;
            layout->first = line;
            return line.line;
        }
        if (is_data && layout->numbers.line == 0)
            layout->numbers = layout->first = line;
        if (is_data &&
            (!layout->rules.rate_header || row->filled == widest || ++titles > MAX_NUMERIC_TITLES))
            return line.line;
        widest = is_data ? MAX(widest, row->filled) : widest;
        if (with_a_number.line == 0 && count_values(row) > 0) {
            with_a_number = line;
            above_that = layout->above;
        }
        layout->above = layout->numbers.line == 0 ? line : layout->above;
    }
    if (layout->numbers.line == 0 && !layout->header) {
        layout->numbers = layout->first = with_a_number;
        layout->above = above_that;
    }
    return line.line - 1;
}

// Widens the layout by a cell if the first row has no label and a later row has one. If nothing
// suggests that the first row lacks its label, the longer row is left to be refused.
static void find_width(TableLayout *layout, const Row *first) {
    Number last;
    if (!number_read(row_cell(first, first->filled - 1), MARK_NONE, &last))
        return;
    const bool may_lack_label = first->count > first->filled || last.value != floor(last.value);
    const size_t last_line = first->line + (may_lack_label ? MAX_LABEL_SEARCH : MAX_TITLE_LINES);
    g_autoptr(Row) row = row_new();
    for (Cursor cursor = layout->first;
         cursor.line <= last_line && next_row(row, &cursor, layout->separator);)
        if (row->filled == first->filled + 1 &&
            (may_lack_label || !is_number(row_cell(row, row->filled - 1)))) {
            layout->width = row->filled;
            layout->width_line = row->line;
            return;
        }
}

// Without a known header, the line above the numbers is a header, a damaged row or a title.
static void use_line_above(TableLayout *layout, Cursor start) {
    g_autoptr(Row) first = peek_row(layout->first, layout->separator);
    layout->body = start;
    layout->width = first->filled;
    layout->width_line = first->line;
    if (layout->rules.ends_with_label && first->filled > 0)
        find_width(layout, first);
    if (layout->above.line == 0)
        return;
    g_autoptr(Row) above = row_new();
    layout->body = layout->above;
    Cursor cursor = layout->above;
    if (!row_read(above, &cursor, layout->separator, NULL)) {
        size_t cells = 1;
        for (size_t i = 0; i < above->source.length; i++)
            cells += above->source.text[i] == layout->separator;
        if (cells == layout->width)
            return; // It is a header or a row with a stray quote, which reading will report.
    }
    if (layout->width > 0 && is_damaged_row(above, layout))
        layout->numbers = layout->first = layout->above;
    else if (is_header(above, layout->above, first, layout))
        use_header(layout, layout->above, layout->separator);
    else
        cursor_take_line(&layout->body);
}

bool table_layout_find(TableLayout *layout, Cursor start, TableRules rules, GError **error) {
    table_layout_clear(layout);
    *layout = (TableLayout){
        rules, (char)(rules.separator ? rules.separator : find_separator(start)), start};
    const size_t last_line = find_key_lines(layout, start);
    if (!layout->header && layout->first.line == 0)
        return refusal(error,
                       "found no row of numbers up to line %zu; write plain numbers, with "
                       "commas, semicolons, tabs or spaces between them",
                       last_line);
    if (!layout->header)
        use_line_above(layout, start);
    else if (!layout->header->comment) // numpy.savetxt writes its comment as given.
        layout->separator = layout->header->separator;
    return true;
}

void table_layout_clear(TableLayout *layout) {
    g_clear_pointer(&layout->header, row_free);
}
