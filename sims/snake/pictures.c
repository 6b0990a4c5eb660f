// Draws the snake's picture: the tinted image, the contour over it, and one node's candidate moves.
#include <math.h>

#include "snake/snake.h"

static const KsKernel image_kernel = {&snake_views_program, "draw_image"};
static const KsKernel candidates_kernel = {&snake_views_program, "rate_candidates"};

#define SHADOW KS_RGBA(0, 0, 0, 170)
#define WHITE KS_RGBA(255, 255, 255, 255)
#define GOLD KS_RGBA(255, 199, 97, 255)
#define GREY KS_RGBA(160, 164, 174, 255)

// Both lengths are fractions of the picture's height.
static const double pick_radius = 1.0 / 36; // How near the pointer must be to pick a node.
static const double min_spread = 1.0 / 18;  // Candidates are drawn at least this far out.

// The node whose candidate moves are shown.
typedef struct {
    KsPoint node;
    const Edit *candidates; // NULL if no node is shown.
    double magnification;
    bool has_numbers;
} CandidateView;

static KsPoint point_of(Node node) {
    return (KsPoint){node.x, node.y};
}

static void draw_dot(KsRun *run, KsPoint at, double size, KsColour colour) {
    ks_line(run, at, at, size + 3.5, SHADOW);
    ks_line(run, at, at, size, colour);
}

static void draw_box(KsRun *run, KsBox box, double thickness, KsColour colour) {
    const KsRect rect = {box.x, box.y, box.width, box.height};
    ks_outline(run, rect, thickness + 3, SHADOW);
    ks_outline(run, rect, thickness, colour);
}

static void draw_image(KsRun *run, Rules rules, int32_t nodes) {
    const KsRect rect = {0, 0, rules.width, rules.height};
    const KsTexels texels = ks_image(
        run, (KsImage){rect, (uint32_t)rules.width, (uint32_t)rules.height, .in_colour = true});
    const KsGrid grid = {{ks_divide_up(texels.width, SPAN_PIXELS), texels.height}, {2, 32}};
    KS_LAUNCH(run, &image_kernel, grid, &ks_canvas, texels, &snake_greys, &snake_stretch,
              &snake_polygon, nodes, rules);
}

// Nodes shrink as they crowd together on screen.
static void draw_contour(KsRun *run, Polygon polygon, bool shows_nodes) {
    double length = 0;
    for (int layer = 0; layer < 2; layer++) {
        for (int i = 0; i < polygon.count; i++) {
            const KsPoint from = point_of(polygon.nodes[i]);
            const KsPoint to = point_of(polygon.nodes[next_node(i, polygon.count)]);
            ks_line(run, from, to, layer == 0 ? 6.5 : 3.2, layer == 0 ? SHADOW : GOLD);
            length += layer == 0 ? hypot(to.x - from.x, to.y - from.y) : 0;
        }
    }
    const double spacing = 1000 * length / polygon.count / ks_view(run).height;
    for (int i = 0; shows_nodes && i < polygon.count; i++) {
        const KsPoint at = point_of(polygon.nodes[i]);
        const double size = fmin(fmax(0.45 * spacing, 3), 10);
        ks_line(run, at, at, 1.35 * size, SHADOW);
        ks_line(run, at, at, size, WHITE);
    }
}

// Rates the candidates of `count` nodes, and returns the first node that has something to gain, or
// else the first of all.
static CandidateView rate_nodes(KsRun *run, Polygon polygon, int32_t first, uint32_t count) {
    const Progress *progress = ks_host(run, &snake_progress);
    KS_LAUNCH(run, &candidates_kernel, ((KsGrid){{CANDIDATES, count}, {CANDIDATES}}),
              &snake_candidates, &snake_polygon, &snake_regions, &snake_sums, first,
              snake_turn(run, progress, 0), snake_rules(run));
    const Edit *edits = ks_read(run, &snake_candidates);
    if (!edits)
        return (CandidateView){0};
    size_t gaining = 0;
    while (gaining < (size_t)count * CANDIDATES && edits[gaining].gain < MIN_GAIN)
        gaining++;
    const size_t row = gaining / CANDIDATES % count;
    return (CandidateView){point_of(polygon.nodes[(first + (int)row) % polygon.count]),
                           edits + row * CANDIDATES,
                           ceil(min_spread * ks_view(run).height / (double)progress->stride)};
}

// Chooses the node under the pointer. Failing that, and while the search lasts, it chooses one near
// the top of the picture.
static CandidateView choose_node_to_show(KsRun *run, Polygon polygon) {
    const Progress *progress = ks_host(run, &snake_progress);
    const KsRect view = ks_view(run);
    const KsPoint top = {view.x + view.width / 2, view.y + view.height / 4};
    const int chosen = progress->dragged_node > 0 ? (int)progress->dragged_node - 1
                                                  : snake_nearest_node(polygon, ks_pointer(run),
                                                                       pick_radius * view.height);
    if (chosen >= 0) {
        CandidateView shown = rate_nodes(run, polygon, chosen, 1);
        shown.has_numbers = true;
        return shown;
    }
    return snake_has_converged(progress)
               ? (CandidateView){0}
               : rate_nodes(run, polygon, snake_nearest_node(polygon, top, INFINITY),
                            ks_least((uint32_t)polygon.count, NODES_RATED));
}

// Returns green for a gain and purple for a loss, more saturated the larger it is among the eight
// candidates.
static KsColour colour_of_gain(double gain, double best, double worst) {
    if (gain > 0)
        return KS_RGBA(190 - 130 * gain / best, 255, 215 - 55 * gain / best, 255);
    const double loss = sqrt(gain / worst);
    return KS_RGBA(230 - 40 * loss, 190 - 130 * loss, 255 - 35 * loss, 255);
}

static void draw_candidates(KsRun *run, CandidateView shown) {
    double best = MIN_GAIN;
    double worst = -MIN_GAIN;
    for (int i = 0; i < CANDIDATES; i++) {
        const double gain = (double)shown.candidates[i].gain;
        best = fmax(best, gain);
        worst = shown.candidates[i].gain == BLOCKED ? worst : fmin(worst, gain);
    }
    const KsPoint node = shown.node;
    for (int i = 0; i < CANDIDATES; i++) {
        const Edit edit = shown.candidates[i];
        const double gain = (double)edit.gain;
        const KsPoint offset = {shown.magnification * (edit.chain.via.x - node.x),
                                shown.magnification * (edit.chain.via.y - node.y)};
        const KsPoint at = {node.x + offset.x, node.y + offset.y};
        const KsColour colour = edit.gain == BLOCKED ? GREY : colour_of_gain(gain, best, worst);
        ks_line(run, node, at, gain == best ? 8 : 4.5, SHADOW);
        ks_line(run, node, at, gain == best ? 5 : 2, colour);
        draw_dot(run, at,
                 edit.gain == BLOCKED ? 8
                 : gain == best       ? 24
                 : gain > 0           ? 18
                                      : 13,
                 colour);
        const double beyond =
            1 + 0.8 * min_spread * ks_view(run).height / hypot(offset.x, offset.y);
        const KsPoint label_at = {node.x + beyond * offset.x, node.y + beyond * offset.y};
        if (shown.has_numbers && edit.gain != BLOCKED && isfinite(beyond))
            ks_text(run, label_at, 0.5, KS_TAG, "%+.*f", fabs(gain) < 10 * ONE_NAT,
                    round(10 * gain / ONE_NAT) / 10 + 0.0);
    }
    draw_dot(run, node, 13, WHITE);
}

static void draw_caption(KsRun *run, CandidateView shown) {
    static const char *const phase_captions[] = {
        [MOVING] = "each node takes its best jump",
        [PRUNING] = "removing nodes that do not pay their cost",
        [STILL] = "nothing moves, so long edges are split"};
    const Progress *progress = ks_host(run, &snake_progress);
    const KsRect view = ks_view(run);
    const KsPoint first = {view.x + view.width / 2, view.y + 0.03 * view.height};
    const KsPoint second = {first.x, first.y + 0.046 * view.height};
    if (snake_has_converged(progress))
        ks_text(run, first, 0.5, KS_TAG, "Converged. Drag a node or a box, or press R.");
    else
        ks_text(run, first, 0.5, KS_TAG, "Stride %d: %s", (int)progress->stride,
                phase_captions[progress->phase]);
    if (shown.candidates && fabs(shown.node.x - first.x) < view.width / 2 &&
        shown.node.y > view.y && shown.node.y < view.y + view.height)
        ks_text(run, second, 0.5, KS_TAG, "Jumps%s: green gains, purple loses, grey would cross",
                shown.magnification > 1 ? ", enlarged" : "");
}

// Draws only a notice until the first observables have arrived.
void snake_draw(KsRun *run) {
    const Settings *settings = ks_params(run);
    const Progress *progress = ks_host(run, &snake_progress);
    const Rules rules = snake_rules(run);
    const KsStroke *stroke = progress->dragged_node == 0 ? ks_stroke(run) : NULL;
    const KsBox dragged = stroke ? snake_dragged_box(run, stroke) : (KsBox){0};
    const bool is_loading = isnan(ks_observables(run)[NODES]);
    const bool hides_contour = settings->view == VIEW_IMAGE || dragged.width > 0 || is_loading;
    ks_world(run, rules.width, rules.height);
    const Polygon polygon = hides_contour ? (Polygon){0} : snake_read_polygon(run);
    const bool shows_search = polygon.count > 0 && settings->view == VIEW_SEARCH;
    const CandidateView shown =
        shows_search ? choose_node_to_show(run, polygon) : (CandidateView){0};

    if (!is_loading)
        draw_image(run, rules, settings->view == VIEW_SEARCH ? polygon.count : 0);
    if (settings->roi.width > 0)
        draw_box(run, snake_bounds(run), 1.6, GREY);
    if (snake_is_local(settings))
        draw_box(run, rules.roi, 1.6, GREY);
    if (dragged.width > 0)
        draw_box(run, dragged, 3.2, stroke->shifted ? WHITE : GOLD);
    if (polygon.count > 0)
        draw_contour(run, polygon, shows_search);
    if (shown.candidates) // Where texts collide, the earlier one shows.
        draw_candidates(run, shown);
    if (shows_search)
        draw_caption(run, shown);
    if (is_loading)
        ks_text(run,
                (KsPoint){ks_view(run).x + ks_view(run).width / 2,
                          ks_view(run).y + ks_view(run).height / 2},
                0.5, KS_TAG, "Preparing the image…");
}
