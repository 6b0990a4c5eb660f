#include "simt/dry_run.h"

#include <math.h>
#include <string.h>

enum {
    WAVES = 16, // The cost of a group is estimated again after each part of the grid.
    MAX_WAVE_GROUPS = 1024,
    // A kernel whose groups cooperate gets more, as it may be that only the last of all does the
    // final sum. One whose groups wait for each other gets far more.
    ORDERED_BUDGET_FACTOR = 4,
    MAX_WAITING_INSTRUCTIONS = 1 << 30,
};

typedef struct {
    uint64_t address;
    GBytes *contents;
    bool is_buffer; // Otherwise it is borrowed, as the module's variables are.
} Original;

struct DryRun {
    AddressSpace *space;
    GArray *originals;
    GArray *indices; // Of the groups that were run, by their ordinals.
};

void dry_run_borrow_buffer(DryRun *run, uint64_t address) {
    const Region *region = address_space_find(run->space, address);
    const Original original = {address, g_bytes_new(region->bytes, region->size)};
    g_array_append_val(run->originals, original);
}

DryRun *dry_run_new(const SimtModule *module) {
    DryRun *run = g_new(DryRun, 1);
    *run = (DryRun){module->symbols->space, g_array_new(FALSE, FALSE, sizeof(Original)),
                    g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    const GArray *variables = module->symbols->variables;
    for (unsigned i = 0; i < variables->len; i++)
        dry_run_borrow_buffer(run, g_array_index(variables, Variable, i).address);
    return run;
}

void dry_run_free(DryRun *run) {
    for (unsigned i = 0; i < run->originals->len; i++) {
        const Original original = g_array_index(run->originals, Original, i);
        g_bytes_unref(original.contents);
        if (original.is_buffer) {
            g_free(address_space_find(run->space, original.address)->bytes);
            address_space_unmap(run->space, original.address);
        }
    }
    g_array_unref(run->originals);
    g_array_unref(run->indices);
    g_free(run);
}

uint64_t dry_run_add_buffer(DryRun *run, GBytes *contents) {
    const size_t size = g_bytes_get_size(contents);
    const Region region = {.size = size,
                           .space = SPACE_GLOBAL,
                           .bytes = g_memdup2(g_bytes_get_data(contents, NULL), size)};
    const Original original = {address_space_map(run->space, region), g_bytes_ref(contents), true};
    g_array_append_val(run->originals, original);
    return original.address;
}

uint64_t dry_run_group_index(const DryRun *run, uint64_t ordinal) {
    return g_array_index(run->indices, uint64_t, ordinal);
}

char *dry_run_digest(const DryRun *run) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (unsigned i = 0; i < run->originals->len; i++) {
        const Region *region =
            address_space_find(run->space, g_array_index(run->originals, Original, i).address);
        g_checksum_update(checksum, region->bytes, (gssize)region->size);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

bool dry_run_holds_pointer(const DryRun *run, uint64_t address) {
    const uint64_t reach = 1 << 30;
    for (unsigned i = 0; address > UINT32_MAX + reach && i < run->originals->len; i++) {
        size_t size = 0;
        const uint8_t *bytes =
            g_bytes_get_data(g_array_index(run->originals, Original, i).contents, &size);
        for (size_t at = 0; at + sizeof address <= size; at += sizeof address) {
            uint64_t word = 0;
            memcpy(&word, bytes + at, sizeof word);
            if (address - word + reach < 2 * reach)
                return true;
        }
    }
    return false;
}

GroupCoverage launch_coverage(Launch *launch) {
    const LaunchOutcome *outcome = launch_outcome(launch);
    return (GroupCoverage){group_total(launch_grid(launch)), outcome->exited,
                           outcome->exited + outcome->abandoned};
}

// Runs the groups that have been added to `indices` since the last call.
static bool run_added(const DryRun *run, Launch *launch) {
    const uint64_t done = launch_outcome(launch)->started;
    return done == run->indices->len ||
           launch_run(launch, (GroupList){.indices = &g_array_index(run->indices, uint64_t, done),
                                          .count = run->indices->len - done});
}

typedef enum { INNER, EDGE, CORNER } Position;

// An axis with only one group has no edges.
static Position position_of(const Grid *grid, uint64_t index) {
    uint32_t coordinates[3];
    group_coordinates(grid->group_count, index, coordinates);
    bool is_at_any_end = false;
    bool is_at_every_end = true;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_at_end =
            coordinates[axis] == 0 || coordinates[axis] + 1 == grid->group_count[axis];
        is_at_any_end |= is_at_end && grid->group_count[axis] > 1;
        is_at_every_end &= is_at_end;
    }
    return is_at_every_end ? CORNER : is_at_any_end ? EDGE : INNER;
}

static double edge_fraction(const Grid *grid) {
    double inner = 1;
    for (int axis = 0; axis < 3; axis++)
        inner *= grid->group_count[axis] > 1 ? 1 - 2.0 / grid->group_count[axis] : 1;
    return 1 - inner;
}

// Returns a number from 0 to 1. Multiples of the golden ratio are spread evenly, with no period.
static double lot_of(uint64_t index, uint32_t seed) {
    return (double)((index + seed * (uint64_t)0x2545F491) * 0x9E3779B97F4A7C15 >> 11) /
           (1ULL << 53);
}

// Runs all the groups that have not been run, in order.
static bool run_the_rest(DryRun *run, Launch *launch) {
    const uint64_t total = group_total(launch_grid(launch));
    const unsigned sampled = run->indices->len;
    bool ok = true;
    unsigned next_sampled = 0;
    for (uint64_t index = 0; ok && index < total && run->indices->len < MAX_SAMPLED_GROUPS &&
                             launch_outcome(launch)->instructions < MAX_WAITING_INSTRUCTIONS;
         index++) {
        if (next_sampled < sampled && dry_run_group_index(run, next_sampled) == index)
            next_sampled++;
        else
            g_array_append_val(run->indices, index);
        if (run->indices->len % MAX_WAVE_GROUPS == 0)
            ok = run_added(run, launch);
    }
    return ok && run_added(run, launch);
}

void dry_run_sample(DryRun *run, Launch *launch, Budget budget) {
    const Grid *grid = launch_grid(launch);
    const LaunchOutcome *outcome = launch_outcome(launch);
    const uint64_t total = group_total(grid);
    const double allowed =
        (double)budget.instructions * (grid->program->is_ordered ? ORDERED_BUDGET_FACTOR : 1);
    const unsigned max_groups = MAX_SAMPLED_GROUPS - 8; // The corners come on top.
    g_array_append_vals(g_array_set_size(run->indices, 0), &(uint64_t){0}, 1);
    bool ok = run_added(run, launch);
    double group_cost = (double)outcome->instructions;
    for (uint64_t index = 1; ok && index < total && !outcome->has_waited;) {
        const LaunchOutcome before = *outcome;
        const double groups_left = (double)(total - index);
        const double affordable = fmin(fmax(allowed - (double)before.instructions, 0) / group_cost,
                                       (double)max_groups - run->indices->len);
        // The edges have a budget of their own.
        const double shares[] = {
            [INNER] = affordable / groups_left,
            [EDGE] = fmax(affordable / groups_left,
                          allowed / group_cost / (edge_fraction(grid) * (double)total)),
            [CORNER] = 1};
        for (const uint64_t end = MIN(index + total / WAVES + 1, total);
             index < end && run->indices->len - before.started < MAX_WAVE_GROUPS; index++) {
            const Position position = position_of(grid, index);
            if (lot_of(index, budget.seed) < shares[position] &&
                (run->indices->len < max_groups || position == CORNER))
                g_array_append_val(run->indices, index);
        }
        ok = run_added(run, launch);
        if (outcome->started > before.started)
            group_cost = fmax((double)(outcome->instructions - before.instructions) /
                                  (double)(outcome->started - before.started),
                              (double)outcome->instructions / (double)outcome->started);
    }
    if (ok && (!outcome->has_waited || run_the_rest(run, launch)))
        launch_finish(launch);
}

void dry_run_reset(DryRun *run) {
    for (unsigned i = 0; i < run->originals->len; i++) {
        const Original original = g_array_index(run->originals, Original, i);
        const Region *region = address_space_find(run->space, original.address);
        if (region->size > 0)
            memcpy(region->bytes, g_bytes_get_data(original.contents, NULL), region->size);
    }
}

void dry_run_repeat(DryRun *run, Launch *launch) {
    dry_run_reset(run);
    if (run_added(run, launch))
        launch_finish(launch);
}
