#include "cli/profile_output.h"

#include <string.h>

#include "cli/json.h"

enum { MAX_LINES_PRINTED = 12 };

static json_t *json_kernel(const KernelProfile *kernel) {
    json_t *lines = json_array();
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        const LineProfile *line = &g_array_index(kernel->lines, LineProfile, i);
        json_array_append_new(
            lines, json_with_counts(json_pack("{so si so}", "file", json_text(line->file), "line",
                                              (int)line->line, "text", json_text(line->text)),
                                    &line->counts));
    }
    json_t *object = json_with_counts(json_pack("{so sI sI sI}", "name", json_text(kernel->name),
                                                "launches", (json_int_t)kernel->launches, "groups",
                                                (json_int_t)kernel->groups, "groups_traced",
                                                (json_int_t)kernel->groups_traced),
                                      &kernel->total);
    json_object_set_new(object, "lines", lines);
    return object;
}

// Returns a row of a kernel's totals for one kind of access, for the caller to free.
static char *access_row(const Counts *counts, CountKind kind, const char *name) {
    const uint64_t *of = counts->of + kind;
    g_autofree char *ratio =
        of[COST] > of[IDEAL_COST]
            ? g_strdup_printf(" (%s times too many)",
                              format_brief((double)of[COST] / (double)of[IDEAL_COST]).text)
            : g_strdup("");
    return g_strdup_printf(
        "%-14s%s request%s, %s %s%s, ideally %s%s", name, count_text(of[REQUESTS]).text,
        plural_ending("request", (double)of[REQUESTS]), count_text(of[COST]).text,
        kind < COUNT_SHARED_LOADS ? "sector" : "wavefront", of[COST] == 1 ? "" : "s",
        count_text(of[IDEAL_COST]).text, ratio);
}

static void print_totals(const KernelProfile *kernel) {
    static const char *const names[] = {"global loads", "global stores", "shared loads",
                                        "shared stores"};
    const uint64_t *of = kernel->total.of;
    printf("\nkernel %s: %s group%s", kernel->name, count_text(kernel->groups).text,
           plural_ending("group", (double)kernel->groups));
    if (kernel->launches > 1)
        printf(" in %s launches", count_text(kernel->launches).text);
    if (kernel->groups_traced < kernel->groups)
        printf("; the counts are for %s of them", count_text(kernel->groups_traced).text);
    if (kernel->groups_cut_short > 0)
        printf("; %s did not run to the end", count_text(kernel->groups_cut_short).text);
    printf("\n");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const CountKind kind = (CountKind)(i * COUNT_GLOBAL_STORES);
        g_autofree char *row = access_row(&kernel->total, kind, names[i]);
        if (of[kind + REQUESTS] > 0)
            printf("  %s\n", row);
    }
    printf("  %-14s%s, with %.0f%% of the lanes active, ideally 100%%\n", "instructions",
           count_text(of[COUNT_INSTRUCTIONS]).text, 100 * counts_lane_use(&kernel->total));
    printf("  %-14sdivergent branches %s, barriers %s, atomics %s, flops %s\n", "others",
           count_text(of[COUNT_DIVERGENT_BRANCHES]).text, count_text(of[COUNT_BARRIERS]).text,
           count_text(of[COUNT_ATOMICS]).text, count_text(of[COUNT_FLOPS]).text);
}

// Prints a count in a column, and leaves the column blank for 0.
static void print_cell(uint64_t count) {
    printf(" %10s", count > 0 ? count_text(count).text : "");
}

static void print_line(const LineProfile *line, int place_width) {
    const uint64_t *of = line->counts.of;
    g_autofree char *name = g_path_get_basename(line->file);
    g_autofree char *place = g_strdup_printf("%s:%u", name, line->line);
    printf("  %-*s", place_width, place);
    print_cell(of[COUNT_GLOBAL_LOADS] + of[COUNT_GLOBAL_STORES] + of[COUNT_SHARED_LOADS] +
               of[COUNT_SHARED_STORES]);
    for (int which = COST; which <= IDEAL_COST; which++)
        print_cell(counts_of_space(&line->counts, SPACE_GLOBAL, which));
    for (int which = COST; which <= IDEAL_COST; which++)
        print_cell(counts_of_space(&line->counts, SPACE_SHARED, which));
    printf(" %4.0f%%", 100 * counts_lane_use(&line->counts));
    print_cell(of[COUNT_BARRIERS]);
    printf("\n      %s\n", line->text);
}

// A line that only computes, with all of its lanes, has nothing to put in the table.
static bool is_worth_printing(const Counts *counts) {
    const uint64_t *of = counts->of;
    return of[COUNT_GLOBAL_LOADS] + of[COUNT_GLOBAL_STORES] + of[COUNT_SHARED_LOADS] +
                   of[COUNT_SHARED_STORES] + of[COUNT_BARRIERS] + of[COUNT_ATOMICS] >
               0 ||
           of[COUNT_LANE_INSTRUCTIONS] < WARP_SIZE * of[COUNT_INSTRUCTIONS];
}

static void print_kernel(const KernelProfile *kernel) {
    print_totals(kernel);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    int place_width = (int)strlen("worst first");
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        LineProfile *line = &g_array_index(kernel->lines, LineProfile, i);
        g_autofree char *name = g_path_get_basename(line->file);
        place_width =
            MAX(place_width, (int)(strlen(name) + 1 + strlen(format_count(line->line).text)));
        if (is_worth_printing(&line->counts))
            g_ptr_array_add(lines, line);
    }
    if (lines->len > 0)
        printf("\n  %-*s %10s %10s %10s %10s %10s %5s %10s\n", place_width, "worst first",
               "requests", "sectors", "ideal", "wavefronts", "ideal", "lanes", "barriers");
    for (unsigned i = 0; i < MIN(lines->len, MAX_LINES_PRINTED); i++)
        print_line(lines->pdata[i], place_width);
    if (lines->len > MAX_LINES_PRINTED)
        printf("  --json has the other %u lines.\n", lines->len - MAX_LINES_PRINTED);
}

json_t *profile_print_kernels(const Profiler *profiler, bool only_as_json) {
    json_t *kernels = json_array();
    for (unsigned i = 0; i < profiler->kernels->len; i++) {
        const KernelProfile *kernel = &g_array_index(profiler->kernels, KernelProfile, i);
        json_array_append_new(kernels, json_kernel(kernel));
        if (!only_as_json)
            print_kernel(kernel);
    }
    return kernels;
}
