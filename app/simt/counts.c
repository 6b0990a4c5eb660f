#include "simt/counts.h"

#include "simt/call_stack.h"

const char *count_name(size_t kind) {
    static const char *const names[COUNT_KINDS] = {"global_load_requests",
                                                   "global_load_sectors",
                                                   "global_load_ideal_sectors",
                                                   "global_store_requests",
                                                   "global_store_sectors",
                                                   "global_store_ideal_sectors",
                                                   "shared_load_requests",
                                                   "shared_load_wavefronts",
                                                   "shared_load_ideal_wavefronts",
                                                   "shared_store_requests",
                                                   "shared_store_wavefronts",
                                                   "shared_store_ideal_wavefronts",
                                                   "instructions",
                                                   "lane_instructions",
                                                   "divergent_branches",
                                                   "barriers",
                                                   "atomics",
                                                   "global_atomics",
                                                   "flops"};
    return names[kind];
}

void counts_add(Counts *sum, const Counts *more) {
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        sum->of[kind] += more->of[kind];
}

// Writes the distinct values of address / `unit` among some lanes to `found`, and returns how many
// there are.
static unsigned distinct_units(const Access *access, Lanes lanes, unsigned unit,
                               uint64_t found[WARP_SIZE]) {
    const int shift = __builtin_ctz(unit);
    unsigned count = 0;
    uint64_t highest = 0;
    EACH_LANE (lane, lanes) {
        const uint64_t value = (access->region.offset + access->offsets[lane]) >> shift;
        unsigned at =
            value > highest ? 0 : count; // Lanes usually go upwards, which needs no search.
        while (at > 0 && found[at - 1] != value)
            at--;
        if (at == 0)
            found[count++] = value;
        highest = MAX(highest, value);
    }
    return count;
}

// Returns how many distinct words the busiest bank must serve. A wide access covers several banks,
// but is aligned, so those are all as busy as its first.
static unsigned bank_conflicts(const Access *access, Lanes lanes) {
    const unsigned unit = MAX(access->size, WORD_SIZE);
    uint64_t units[WARP_SIZE];
    uint8_t load[BANKS] = {0};
    unsigned busiest = 0;
    for (unsigned i = distinct_units(access, lanes, unit, units); i-- > 0;) {
        const unsigned served = ++load[units[i] * unit / WORD_SIZE % BANKS];
        busiest = MAX(busiest, served);
    }
    return busiest;
}

// Whether every lane has the same address as the one whose number differs in that bit.
static bool lanes_pair_up(const Access *access, unsigned bit) {
    EACH_LANE (lane, access->lanes)
        if (access->lanes >> (lane ^ bit) & 1 &&
            access->offsets[lane] != access->offsets[lane ^ bit])
            return false;
    return true;
}

// A wavefront carries 128 bytes, so accesses of 8 bytes go by half warps, and of 16 by quarters. A
// load takes twice as many lanes at once if they read in pairs.
static unsigned wavefronts(const Access *access) {
    unsigned lanes_at_once = MIN(WAVEFRONT_SIZE / access->size, WARP_SIZE);
    if (lanes_at_once < WARP_SIZE && access->instruction->kind == DO_LOAD &&
        (lanes_pair_up(access, 1) || lanes_pair_up(access, 2)))
        lanes_at_once *= 2;
    unsigned total = 0;
    for (unsigned first = 0; first < WARP_SIZE; first += lanes_at_once)
        total += bank_conflicts(access, access->lanes & ALL_LANES >> (WARP_SIZE - lanes_at_once)
                                                                         << first);
    return total;
}

typedef struct {
    GMutex mutex;
    Counts *lines;
} Totals;

typedef struct {
    Observer observer;
    Totals *totals;
    unsigned line_count;
    Counts lines[];
} Counter;

void counts_add_access(Counts *sum, const Access *access) {
    const InstructionKind kind = access->instruction->kind;
    const bool is_shared = access->region.space == SPACE_SHARED;
    uint64_t *counts = sum->of;
    if (kind == DO_ATOMIC)
        counts[COUNT_ATOMICS] += lane_count(access->lanes);
    if (kind == DO_ATOMIC && !is_shared)
        counts[COUNT_GLOBAL_ATOMICS] += lane_count(access->lanes);
    if (kind == DO_ATOMIC || (!is_shared && access->region.space != SPACE_GLOBAL))
        return;
    counts += is_shared ? (kind == DO_LOAD ? COUNT_SHARED_LOADS : COUNT_SHARED_STORES)
                        : (kind == DO_LOAD ? COUNT_GLOBAL_LOADS : COUNT_GLOBAL_STORES);
    uint64_t units[WARP_SIZE];
    const unsigned bytes =
        access->size * distinct_units(access, access->lanes, access->size, units);
    counts[REQUESTS] += !access->continues;
    counts[COST] +=
        is_shared ? wavefronts(access) : distinct_units(access, access->lanes, SECTOR_SIZE, units);
    counts[IDEAL_COST] += (bytes - 1) / (is_shared ? WAVEFRONT_SIZE : SECTOR_SIZE) + 1;
}

void counts_add_instruction(Counts *sum, const Instruction *instruction, const Path *path,
                            Lanes lanes) {
    const InstructionKind kind = instruction->kind;
    uint64_t *counts = sum->of;
    counts[COUNT_INSTRUCTIONS]++;
    counts[COUNT_LANE_INSTRUCTIONS] += lane_count(path->lanes);
    counts[COUNT_FLOPS] += (uint64_t)instruction->flops * lane_count(lanes);
    counts[COUNT_BARRIERS] += kind == DO_BARRIER;
    counts[COUNT_DIVERGENT_BRANCHES] += kind >= DO_BRANCH && lanes != 0 && lanes != path->lanes;
}

static bool count_access(Observer *observer, const Access *access) {
    counts_add_access(&((Counter *)observer)->lines[path_place(access->warp, access->path)],
                      access);
    return true;
}

static bool count_instruction(Observer *observer, const Warp *warp, const Path *path, Lanes lanes) {
    const Instruction *instruction = path_instruction(warp, path);
    const uint16_t place = instruction->place ? instruction->place : path_place(warp, path);
    counts_add_instruction(&((Counter *)observer)->lines[place], instruction, path, lanes);
    return true;
}

static void counter_free(Observer *observer) {
    Counter *counter = (Counter *)observer;
    g_mutex_lock(&counter->totals->mutex);
    for (unsigned i = 0; i < counter->line_count; i++)
        counts_add(&counter->totals->lines[i], &counter->lines[i]);
    g_mutex_unlock(&counter->totals->mutex);
    g_free(counter);
}

static Observer *counter_new(void *totals, const Grid *grid) {
    const unsigned line_count = grid->program->places->len;
    Counter *counter = g_malloc0(sizeof(Counter) + line_count * sizeof(Counts));
    *counter = (Counter){{WATCH_ISSUED, .instruction = count_instruction, .access = count_access,
                          .free = counter_free},
                         totals,
                         line_count};
    return &counter->observer;
}

Launch *count_launch(DryRun *run, LaunchPlan plan, Budget budget, Counts *lines, GError **error) {
    Totals totals = {.lines = lines};
    g_mutex_init(&totals.mutex);
    plan.new_observer = counter_new;
    plan.observer_context = &totals;
    if (plan.grid.program->is_ordered) // How often a compare-and-swap is retried could vary.
        plan.pool = NULL;
    Launch *launch = launch_new(&plan, error);
    if (launch) {
        dry_run_sample(run, launch, budget);
        launch_release_groups(launch);
    }
    g_mutex_clear(&totals.mutex);
    return launch;
}
