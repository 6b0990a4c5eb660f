// Runs the snake's search, from the prefix sums to convergence. It decides which kernels run when.
//
// The host makes decisions only between passes, from the one small result that each pass returns.
#include <math.h>
#include <string.h>

#include "snake/snake.h"

// Each round halves the edges that are still too long. With fewer rounds, narrow gaps are often
// missed.
enum { SPLIT_ROUNDS = 4 };

static const KsKernel bands_kernel = {&snake_start_program, "tally_bands"};
static const KsKernel stack_kernel = {&snake_start_program, "stack_bands"};
static const KsKernel rectangles_kernel = {&snake_start_program, "try_rectangles"};
static const KsKernel best_kernel = {&snake_start_program, "keep_best"};
static const KsKernel place_kernel = {&snake_start_program, "place_rectangle"};
static const KsKernel recount_kernel = {&snake_start_program, "recount"};
static const KsKernel appraise_kernel = {&snake_start_program, "appraise"};

static const KsKernel set_prior_kernel = {&snake_prior_program, "set_prior"};
static const KsKernel measure_prior_kernel = {&snake_prior_program, "measure_prior"};

static const KsKernel rows_kernel = {&snake_plain_program, "sum_rows"};
static const KsKernel propose_kernel = {&snake_plain_program, "propose"};
static const KsKernel give_way_kernel = {&snake_plain_program, "give_way"};
static const KsKernel commit_kernel = {&snake_plain_program, "commit"};

static const KsKernel lazy_propose_kernel = {&snake_lazy_program, "propose_lazily"};
static const KsKernel shelve_kernel = {&snake_lazy_program, "shelve"};

static const KsKernel scan_kernel = {&snake_groups_program, "scan_rows"};
static const KsKernel group_propose_kernel = {&snake_groups_program, "propose_in_groups"};
static const KsKernel settle_kernel = {&snake_groups_program, "settle"};

static const KsKernel parts_kernel = {&snake_ahead_program, "tally_parts"};
static const KsKernel propose_ahead_kernel = {&snake_ahead_program, "propose_ahead"};
static const KsKernel settle_ahead_kernel = {&snake_ahead_program, "settle_ahead"};

static const KsGrid one_thread = {{1}};

bool snake_has_converged(const Progress *progress) {
    return progress->phase == STILL && progress->stride == 1;
}

static void sum_rows(KsRun *run, Rules rules) {
    const uint32_t width = (uint32_t)rules.width;
    const uint32_t height = (uint32_t)rules.height;
    const KsGrid threads = {{1, height}, {1, 32}, width};
    const KsGrid groups = {{GROUP_SIZE, height}, {GROUP_SIZE}, ks_divide_up(width, GROUP_SIZE)};
    const bool in_groups = ks_rung(run) >= GROUPS;
    KS_LAUNCH(run, in_groups ? &scan_kernel : &rows_kernel, in_groups ? groups : threads,
              &snake_sums, &snake_greys, rules);
}

static void search_rectangles(KsRun *run, Rules rules) {
    const KsGrid crossings = {{GRID_LINES, GRID_LINES}, {GRID_LINES}};
    const KsGrid columns = {{GRID_LINES}, {GRID_LINES}};
    const KsGrid sides = {{GRID_CELLS, GRID_CELLS, GRID_CELLS}, {GRID_CELLS, 2}};
    KS_LAUNCH(run, &bands_kernel, crossings, &snake_crossings, &snake_sums, rules);
    KS_LAUNCH(run, &stack_kernel, columns, &snake_crossings, rules);
    KS_LAUNCH(run, &rectangles_kernel, sides, &snake_guesses, &snake_crossings, rules);
    for (int32_t spacing = GRID_CELLS * GRID_CELLS; spacing > 0; spacing /= GRID_CELLS)
        KS_LAUNCH(run, &best_kernel, ((KsGrid){{(uint32_t)spacing}, {GRID_CELLS}}), &snake_guesses,
                  spacing);
}

void snake_start(KsRun *run) {
    const Rules rules = snake_rules(run);
    const KsBox box = ks_box_within(((const Settings *)ks_params(run))->box, rules.roi);
    sum_rows(run, rules);
    if (box.width == 0)
        search_rectangles(run, rules);
    KS_LAUNCH(run, &place_kernel, one_thread, &snake_polygon, &snake_guesses, box);
    ((Progress *)ks_host(run, &snake_progress))->nodes = 4;
}

// Validates a checkpoint. The kernels trust every node, and the file may have been edited with
// NumPy.
void snake_resume(KsRun *run) {
    Progress *progress = ks_host(run, &snake_progress);
    const bool is_valid = progress->nodes >= 3 && progress->nodes <= MAX_NODES &&
                          progress->stride >= 1 && progress->stride <= MAX_IMAGE_SIDE &&
                          progress->phase >= MOVING && progress->phase <= STILL;
    const Node *nodes = ks_read(run, &snake_polygon);
    if (!is_valid)
        ks_refuse(run, "the checkpoint's 'progress' is damaged");
    else if (nodes &&
             !snake_polygon_is_valid((Polygon){nodes, (int)progress->nodes}, snake_roi(run)))
        ks_refuse(run, "the checkpoint's 'polygon' must run clockwise within the region of "
                       "interest, and not cross itself");
    progress->dragged_node = 0;
    sum_rows(run, snake_rules(run));
}

// Under new settings, the search begins again from the polygon as it is.
void snake_configure(KsRun *run) {
    const Settings *settings = ks_params(run);
    Progress *progress = ks_host(run, &snake_progress);
    const SearchSettings search_settings = {
        settings->model, settings->model == GAMMA ? settings->looks : 1, snake_rules(run).node_cost,
        settings->first_stride, settings->shortest_edge};
    if (memcmp(&search_settings, &progress->search_settings, sizeof search_settings) == 0)
        return;
    progress->search_settings = search_settings;
    progress->stride = settings->first_stride;
    progress->phase = MOVING;
}

// Returns among how many groups the rows of one slot are shared out. A few would not be worth the
// extra launch.
static uint32_t parts_per_slot(Rules rules, uint32_t slots) {
    const uint32_t min_parts = 4;
    const uint32_t parts = ks_least(ks_least(GROUP_SIZE / ALL_OPTIONS, MAX_TALLY_GROUPS / slots),
                                    (uint32_t)rules.roi.height / GROUP_SIZE);
    return parts >= min_parts ? parts : 1;
}

// While passes are in flight, the host's phase and number of nodes are those of an earlier pass.
// The kernels then go by their own phase, and within a stride the nodes only get fewer.
static void launch_turn_ahead(KsRun *run, Turn turn, uint32_t slots) {
    const Rules rules = snake_rules(run);
    const int32_t phase = (int32_t)((const Progress *)ks_host(run, &snake_progress))->phase;
    const uint32_t parts = parts_per_slot(rules, slots);
    const uint32_t threads = slots > 512   ? GROUP_SIZE / 4
                             : slots > 256 ? GROUP_SIZE / 2
                                           : GROUP_SIZE;
    if (parts > 1)
        KS_LAUNCH(run, &parts_kernel, ((KsGrid){{GROUP_SIZE, slots, parts}, {GROUP_SIZE}}),
                  &snake_part_sums, &snake_polygon, &snake_regions, &snake_sums,
                  &snake_device_phase, phase, turn, rules, (int32_t)parts);
    KS_LAUNCH(run, &propose_ahead_kernel, ((KsGrid){{threads, slots}, {threads}}), &snake_edits,
              &snake_part_sums, &snake_polygon, &snake_regions, &snake_sums, &snake_device_phase,
              phase, turn, rules, (int32_t)parts);
    KS_LAUNCH(run, &settle_ahead_kernel, ((KsGrid){{GROUP_SIZE}, {GROUP_SIZE}}), &snake_polygon,
              &snake_regions, &snake_outcome, &snake_spare, &snake_edits, &snake_device_phase,
              phase, turn, rules);
}

// Only the device knows the current number of nodes, so the grids are sized for the upper bound
// `max_nodes`.
static void launch_turn(KsRun *run, Turn turn, uint32_t max_nodes) {
    const Rules rules = snake_rules(run);
    const uint32_t slots = turn.kind == SPLIT ? max_nodes : ks_divide_up(max_nodes, 2);
    const uint32_t rows = (uint32_t)rules.roi.height / max_nodes + 1; // Roughly, per edge.
    if (ks_rung(run) == AHEAD && turn.kind != SPLIT) {
        launch_turn_ahead(run, turn, slots);
        return;
    }
    if (ks_rung(run) >= GROUPS) {
        const KsGrid groups = {{GROUP_SIZE, slots}, {GROUP_SIZE}};
        KS_LAUNCH(run, &group_propose_kernel, groups, &snake_edits, &snake_polygon, &snake_regions,
                  &snake_sums, turn, rules);
        KS_LAUNCH(run, &settle_kernel, ((KsGrid){{GROUP_SIZE}, {GROUP_SIZE}}), &snake_polygon,
                  &snake_regions, &snake_outcome, &snake_spare, &snake_edits, turn, rules);
        return;
    }
    const KsGrid threads = {{slots}, {32}, rows};
    if (ks_rung(run) == LAZY && turn.kind != SPLIT) {
        KS_LAUNCH(run, &lazy_propose_kernel, threads, &snake_edits, &snake_fresh, &snake_shelves,
                  &snake_polygon, &snake_regions, &snake_sums, turn, rules);
        KS_LAUNCH(run, &shelve_kernel, one_thread, &snake_shelves, &snake_fresh, &snake_regions,
                  turn);
    } else {
        KS_LAUNCH(run, &propose_kernel, threads, &snake_edits, &snake_polygon, &snake_regions,
                  &snake_sums, turn, rules);
    }
    KS_LAUNCH(run, &give_way_kernel, ((KsGrid){{slots}, {32}}), &snake_stands, &snake_edits,
              &snake_regions, turn);
    KS_LAUNCH(run, &commit_kernel, one_thread, &snake_polygon, &snake_regions, &snake_outcome,
              &snake_spare, &snake_stands, &snake_edits, turn, rules);
}

// Splits the long edges, and returns an upper bound on the number of nodes afterwards.
static uint32_t split_edges(KsRun *run, const Progress *progress) {
    const int64_t min_length = 2 * (int64_t)((const Settings *)ks_params(run))->shortest_edge;
    const Turn turn = {SPLIT, .max_edge_length =
                                  (int32_t)fmax((double)min_length, (double)progress->stride)};
    uint32_t max_nodes = (uint32_t)progress->nodes;
    for (int round = 0; round < SPLIT_ROUNDS; round++) {
        launch_turn(run, turn, max_nodes);
        max_nodes = ks_least(2 * max_nodes, MAX_NODES);
    }
    return max_nodes;
}

Turn snake_turn(const KsRun *run, const Progress *progress, int32_t parity) {
    return (Turn){turn_kind(progress->phase), parity, (int32_t)progress->stride,
                  .rotated = progress->stride > 1 && ks_step(run) % 2 == 1};
}

static void measure_prior(KsRun *run) {
    if (snake_has_prior(ks_params(run)))
        KS_LAUNCH(run, &measure_prior_kernel, one_thread, &snake_outcome, &snake_polygon,
                  &snake_regions);
}

void snake_step(KsRun *run) {
    Progress *progress = ks_host(run, &snake_progress);
    uint32_t max_nodes = (uint32_t)progress->nodes;
    if (progress->phase == STILL && progress->stride > 1) {
        progress->stride /= 2;
        progress->phase = MOVING;
        ks_clear(run, &snake_device_phase);
        max_nodes = split_edges(run, progress);
    }
    launch_turn(run, snake_turn(run, progress, 0), max_nodes);
    launch_turn(run, snake_turn(run, progress, 1), max_nodes);
    measure_prior(run);
}

void snake_measure(KsRun *run) {
    const int32_t nodes = (int32_t)((const Progress *)ks_host(run, &snake_progress))->nodes;
    const Rules rules = snake_rules(run);
    ks_clear(run, &snake_device_phase);
    KS_LAUNCH(run, &recount_kernel, ((KsGrid){{RECOUNT_LANES}, {32}}), &snake_shares,
              &snake_polygon, nodes, &snake_sums, rules);
    KS_LAUNCH(run, &appraise_kernel, one_thread, &snake_regions, &snake_outcome, &snake_shares,
              nodes, rules);
    KS_LAUNCH(run, &set_prior_kernel, one_thread, &snake_regions, snake_prior(run));
    measure_prior(run);
}

void snake_accumulate(KsRun *run) {
    const Outcome *outcome = ks_host(run, &snake_outcome);
    const Snake *snake = &outcome->snake;
    Progress *progress = ks_host(run, &snake_progress);
    progress->nodes = snake->nodes;
    progress->moves = outcome->moves;
    const bool had_converged = snake_has_converged(progress);
    progress->phase = next_phase(progress->phase, outcome->moves);
    if (!had_converged && snake_has_converged(progress) &&
        snake->misfit + snake->nodes * snake_rules(run).node_cost >= snake->one_region_misfit)
        ks_warn(run, "no object stands out, so the polygon means nothing; try a roi or model=%s",
                snake_rules(run).model == GAUSSIAN ? "gamma" : "gaussian");
}
