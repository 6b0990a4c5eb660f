#include "ui/listing.h"

#include <string.h>

enum { PLAIN = 'p', COMMENT = 'c', KEYWORD = 'k', BUILT_IN = 'b', NUMBER = 'n' };
enum { WRAP_INDENT = 4, MAX_COMPARED_LINES = 1000 };

// Each group of the pattern is a kind of token, in the order of `kinds`.
static char *classes_of(const char *text) {
    static const char kinds[] = {COMMENT, NUMBER, KEYWORD, BUILT_IN, PLAIN};
    g_autoptr(GRegex) regex = g_regex_new(
        "(//.*|/\\*(?s:.*?)(?:\\*/|\\z))|(\"(?:[^\"\\\\\\n]|\\\\.)*\"|\\b\\d[\\w.]*)|"
        "(#\\s*\\w+|\\b(?:if|else|for|while|do|return|break|continue|switch|case|default|const|"
        "static|"
        "inline|struct|enum|typedef|extern|template|typename|auto|void|bool|unsigned|volatile|"
        "sizeof|"
        "size_t|u?int\\d+_t|u?(?:char|short|int|long)\\d*|(?:float|double|half)\\d*|"
        "(?:__)?(?:kernel|global|local|constant|private|shared|device|restrict)(?:__)?)\\b)|"
        "(\\b(?:threadIdx|blockIdx|blockDim|gridDim|get_(?:global|local|group|num)_\\w+|barrier|"
        "__sync\\w+|__shfl\\w*|__threadfence\\w*|__ballot_sync|atomic\\w+)\\b)|(\\w+)",
        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    char *classes = g_strnfill(strlen(text), PLAIN);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        memset(classes + start, kinds[g_match_info_get_match_count(match) - 2],
               (size_t)(end - start));
    }
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        classes[at - text] = '\n';
    return classes;
}

void listing_clear(Listing *listing) {
    g_clear_pointer(&listing->files, g_hash_table_unref);
    g_clear_pointer(&listing->rows, g_array_unref);
    g_strfreev(listing->lines);
    g_strfreev(listing->classes);
    *listing = (Listing){0};
}

void listing_load(Listing *listing, GHashTable *files, const char *file) {
    const char *text = file ? g_hash_table_lookup(files, file) : NULL;
    if (listing->lines && listing->text == text)
        return;
    listing_clear(listing);
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_autoptr(GString) tidy = g_string_new(g_strchomp(valid));
    g_string_replace(tidy, "\t", "    ", 0);
    g_string_replace(tidy, "\r", "", 0);
    g_autofree char *classes = classes_of(tidy->str);
    *listing = (Listing){g_hash_table_ref(files), text, g_strsplit(tidy->str, "\n", 0),
                         g_strsplit(classes, "\n", 0),
                         .rows = g_array_new(FALSE, FALSE, sizeof(ListingRow))};
    listing->line_count = g_strv_length(listing->lines);
}

// Returns how many bytes of a text go into a row of that width. It breaks after a space if it can.
static unsigned row_length(const char *text, unsigned columns) {
    const char *end = text;
    const char *after_space = NULL;
    for (unsigned i = 0; *end && i < columns; i++, end = g_utf8_next_char(end))
        after_space = *end == ' ' && i > columns / 3 ? end + 1 : after_space;
    return (unsigned)((*end && *end != ' ' && after_space ? after_space : end) - text);
}

void listing_wrap(Listing *listing, unsigned columns) {
    columns = MAX(columns, 4 * WRAP_INDENT);
    if (listing->columns == columns)
        return;
    listing->columns = columns;
    g_array_set_size(listing->rows, 0);
    for (unsigned i = 0, margin = 0; i < listing->line_count; i++) {
        const char *text = listing->lines[i];
        const unsigned spaces = (unsigned)strspn(text, " ");

        // A line that is aligned far to the right, under a bracket, moves left if it would not fit.
        const bool is_aligned = spaces > margin + 2 * WRAP_INDENT && strlen(text) > columns;
        margin = is_aligned || !text[spaces] || *text == '#' ? margin : spaces;
        ListingRow row = {i + 1, is_aligned ? spaces : 0,
                          .indent = is_aligned ? MIN(margin + WRAP_INDENT, columns / 2) : 0};
        do {
            row.length = row_length(text + row.start, columns - row.indent);
            g_array_append_val(listing->rows, row);
            row.is_continued = true;
            row.start += row.length;
            row.start += (unsigned)strspn(text + row.start, " ");
            row.indent = MIN(margin + WRAP_INDENT, columns / 2);
        } while (text[row.start]);
    }
}

unsigned listing_row_of(const Listing *listing, unsigned line) {
    unsigned row = 0;
    while (row < listing->rows->len && g_array_index(listing->rows, ListingRow, row).line < line)
        row++;
    return row;
}

// Returns a line without its spaces and comments, for the caller to free.
static char *code_of(const Listing *listing, unsigned line) {
    GString *code = g_string_new(NULL);
    for (size_t i = 0; line - 1 < listing->line_count && listing->lines[line - 1][i]; i++)
        if (listing->classes[line - 1][i] != COMMENT && listing->lines[line - 1][i] != ' ')
            g_string_append_c(code, listing->lines[line - 1][i]);
    return g_string_free(code, FALSE);
}

LineRange listing_function(const Listing *listing, unsigned line) {
    LineRange range = {CLAMP(line, 1, MAX(listing->line_count, 1)), listing->line_count};
    int depth = 0;
    for (unsigned at = range.first; at <= range.last; at++) {
        g_autofree char *code = code_of(listing, at);
        for (const char *c = code; *c; c++) {
            depth += (*c == '{') - (*c == '}');
            range.last = *c == '}' && depth == 0 ? at : range.last;
        }
    }
    return range;
}

// The lines that the two have in common are their longest common subsequence.
bool *listing_differences(const Listing *listing, LineRange range, const Listing *other,
                          LineRange other_range) {
    bool *differs = g_new0(bool, range.last - range.first + 2);
    const size_t count = MIN(range.last + 1 - range.first, MAX_COMPARED_LINES);
    const size_t other_count = MIN(other_range.last + 1 - other_range.first, MAX_COMPARED_LINES);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < count + other_count; i++)
        g_ptr_array_add(lines, i < count ? code_of(listing, range.first + i)
                                         : code_of(other, other_range.first + i - (unsigned)count));
    const size_t pitch = other_count + 1;
    g_autofree unsigned *common = g_new0(unsigned, (count + 1) * pitch); // Of what follows i and j.
    for (size_t i = count; i-- > 0;)
        for (size_t j = other_count; j-- > 0;)
            common[i * pitch + j] =
                g_str_equal(lines->pdata[i], lines->pdata[count + j])
                    ? 1 + common[(i + 1) * pitch + j + 1]
                    : MAX(common[(i + 1) * pitch + j], common[i * pitch + j + 1]);
    for (size_t i = 0, j = 0; i < count;) {
        if (j < other_count && g_str_equal(lines->pdata[i], lines->pdata[count + j])) {
            i++;
            j++;
        } else if (j < other_count && common[i * pitch + j + 1] >= common[(i + 1) * pitch + j]) {
            j++;
        } else {
            differs[i] = *(char *)lines->pdata[i] != '\0';
            i++;
        }
    }
    return differs;
}

void listing_draw_row(const Painter *painter, const Listing *listing, unsigned row, KsPoint at,
                      double size, double fade) {
    const Theme *theme = painter->theme;
    const ListingRow part = g_array_index(listing->rows, ListingRow, row);
    const char *text = listing->lines[part.line - 1] + part.start;
    const char *classes = listing->classes[part.line - 1] + part.start;
    const double advance = CODE_ADVANCE * size * painter->em;
    at.x += part.indent * advance;
    for (size_t start = 0, end = 0; start < part.length; start = end) {
        while (end < part.length && classes[end] == classes[start])
            end++;
        const Colour colour = classes[start] == COMMENT    ? theme->faint
                              : classes[start] == KEYWORD  ? theme->keyword
                              : classes[start] == BUILT_IN ? theme->theory
                              : classes[start] == NUMBER   ? theme->number
                                                           : theme->text;
        g_autofree char *span = g_utf8_make_valid(text + start, (gssize)(end - start));
        painter_code(painter, at.x, at.y, (TextStyle){colour_mix(colour, theme->panel, fade), size},
                     span);
        at.x += (double)g_utf8_strlen(span, -1) * advance;
    }
}
