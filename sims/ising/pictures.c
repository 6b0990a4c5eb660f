// Draws the lattice, paints spins under the mouse, and writes the lattice to PNG and NumPy files.
// One unit of the world is one spin.
#include <math.h>

#include "ising/ising.h"

static const KsKernel draw_kernel = {&ising_lattice_program, "draw"};
static const KsKernel draw_clusters_kernel = {&ising_cluster_view_program, "draw_clusters"};
static const KsKernel invert_kernel = {&ising_cluster_view_program, "invert_texels"};
static const KsKernel paint_kernel = {&ising_lattice_program, "paint"};

enum { RAMP_LABELS = 8, MID_GREY = 128 };
static const double grid_gap = 0.03; // As a fraction of a lattice's side.

static const char *const stage_captions[STAGES] = {"1. Neighbours that agree are bonded at random",
                                                   "2. The bonds make clusters",
                                                   "3. Each cluster flips, or not, by a coin"};

static uint32_t grid_columns(const Ising *ising) {
    return (uint32_t)ceil(sqrt(ising_replicas(ising)));
}

static uint32_t grid_rows(const Ising *ising) {
    return (ising_replicas(ising) - 1) / grid_columns(ising) + 1;
}

static double gap_of(const Ising *ising) {
    return ising->layout == LAYOUT_GRID ? grid_gap * ising->size : 0;
}

static KsRect replica_rect(const Ising *ising, uint32_t replica) {
    const double gap = gap_of(ising);
    const uint32_t column = replica % grid_columns(ising);
    const uint32_t row = replica / grid_columns(ising);
    return (KsRect){gap + column * (ising->size + gap), gap + row * (ising->size + gap),
                    ising->size, ising->size};
}

static void label_ramp(KsRun *run, const Ising *ising) {
    const Lattice lattice = ising_lattice(ising);
    for (uint32_t i = 0; i < RAMP_LABELS; i++) {
        const uint32_t band = i * lattice.bands / RAMP_LABELS;
        ks_label(run, 0, band << lattice.band_shift, "T = %.2f", ising_temperature(ising, 0, band));
    }
}

static void add_caption(KsRun *run, const char *text) {
    const KsRect view = ks_view(run);
    ks_text(run, (KsPoint){view.x + view.width / 2, view.y + view.height / 20}, 0.5, KS_TAG, "%s",
            text);
}

// The largest cluster flips in every second sweep, which at full speed would make the whole picture
// flash. So a lattice is then drawn inverted while its majority is not on the field's side, or up.
static bool is_drawn_inverted(KsRun *run, uint32_t replica) {
    const Ising *ising = ks_params(run);
    const bool favours_down = ising->coupling >= 0 && ising_field(ising, ks_step(run)) < 0;
    return (favours_down ? -1 : 1) * ising_order(run, replica) < 0;
}

static void draw_replica(KsRun *run, uint32_t replica, uint32_t stage, uint32_t inverts) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    const bool shows_clusters = ising->view == VIEW_CLUSTERS;
    const uint32_t cells = lattice.size * (shows_clusters ? SITE_CELLS : 1);
    const KsTexels texels = ks_image(run, (KsImage){replica_rect(ising, replica), cells, cells,
                                                    .periodic = ising->layout != LAYOUT_GRID,
                                                    .in_colour = shows_clusters});
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    const uint32_t staggered = ising->view == VIEW_STAGGERED;
    if (shows_clusters)
        KS_LAUNCH(run, &draw_clusters_kernel, grid, &ks_canvas, texels, &ising_spins,
                  &ising_shown_parents, &ising_shown_bonds, lattice, replica, stage, inverts);
    else
        KS_LAUNCH(run, &draw_kernel, grid, &ks_canvas, texels, &ising_spins, lattice, replica,
                  staggered);
    if (inverts && !shows_clusters)
        KS_LAUNCH(run, &invert_kernel, grid, &ks_canvas, texels);
}

void ising_draw(KsRun *run) {
    const Ising *ising = ks_params(run);
    const double gap = gap_of(ising);
    ks_world(run, gap + grid_columns(ising) * (ising->size + gap),
             gap + grid_rows(ising) * (ising->size + gap));
    const bool flips_clusters = ising->rule == RULE_SWENDSEN_WANG;
    const double fraction = flips_clusters ? ks_step_fraction(run) : NAN;
    const bool hides_sign = flips_clusters && isnan(fraction);
    const uint32_t stage =
        isnan(fraction) ? SHOW_LABELS : ks_least((uint32_t)(fraction * STAGES), STAGES - 1);
    if (ising->view == VIEW_CLUSTERS)
        ising_label_next_clusters(run);
    if (hides_sign)
        add_caption(run, "To stop flashing, the majority is always drawn in one colour");
    else if (flips_clusters && ising->view == VIEW_CLUSTERS)
        add_caption(run, stage_captions[stage]);
    for (uint32_t replica = 0; replica < ising_replicas(ising); replica++) {
        const KsRect place = replica_rect(ising, replica);
        draw_replica(run, replica, stage, hides_sign && is_drawn_inverted(run, replica));
        if (ising->layout == LAYOUT_GRID)
            ks_label(run, place.x, place.y, "T = %.2f", ising_temperature(ising, replica, 0));
    }
    if (ising->layout == LAYOUT_RAMP)
        label_ramp(run, ising);
}

// Converts a coordinate to half spins, clamped so that the kernel's 64-bit products cannot
// overflow.
static int64_t half_spins(double spins) {
    const double limit = 1 << 24;
    return (int64_t)round(2 * fmax(-limit, fmin(spins, limit)));
}

static void paint(KsRun *run, const KsStroke *stroke, uint32_t replica, uint32_t up) {
    const Ising *ising = ks_params(run);
    const KsRect rect = replica_rect(ising, replica);
    const double radius = fmax(stroke->radius, 0.75); // Covers the spin under the pointer.
    const double left = fmax(0, fmin(stroke->from_x, stroke->to_x) - radius - rect.x - 1);
    const double top = fmax(0, fmin(stroke->from_y, stroke->to_y) - radius - rect.y - 1);
    const double right =
        fmin(ising->size, fmax(stroke->from_x, stroke->to_x) + radius - rect.x + 1);
    const double bottom =
        fmin(ising->size, fmax(stroke->from_y, stroke->to_y) + radius - rect.y + 1);
    if (left >= right || top >= bottom)
        return;

    Brush brush = {.from_x = half_spins(stroke->from_x - rect.x),
                   .from_y = half_spins(stroke->from_y - rect.y),
                   .to_x = half_spins(stroke->to_x - rect.x),
                   .to_y = half_spins(stroke->to_y - rect.y),
                   .radius = half_spins(radius),
                   .first_word = (uint32_t)left / 2 / WORD_SPINS,
                   .first_row = (uint32_t)top,
                   .replica = replica,
                   .up = up};
    brush.radius_times_length =
        (int64_t)((double)brush.radius *
                  hypot((double)(brush.to_x - brush.from_x), (double)(brush.to_y - brush.from_y)));
    const KsGrid grid = {{(uint32_t)right / 2 / WORD_SPINS - brush.first_word + 1,
                          (uint32_t)bottom - brush.first_row + 1, 2},
                         {4, 16}};
    KS_LAUNCH(run, &paint_kernel, grid, &ising_spins, ising_lattice(ising), brush);
}

// A stroke paints spins up, unless most are up already and the stroke would not show.
void ising_drag(KsRun *run, const KsStroke *stroke) {
    const double mostly_up = 0.3;
    uint32_t *up = ks_host(run, &ising_brush);
    if (stroke->begins)
        *up = (ks_observables(run)[MAGNETIZATION] < mostly_up) != stroke->shifted;
    for (uint32_t replica = 0; replica < ising_replicas(ks_params(run)); replica++)
        paint(run, stroke, replica, *up);
}

typedef struct {
    const Ising *ising;
    const uint32_t *words;
} Download;

static void unpack_row(const Download *download, uint32_t replica, uint32_t y, uint8_t down,
                       uint8_t up, uint8_t *row) {
    const Lattice lattice = ising_lattice(download->ising);
    for (uint32_t colour = 0; colour < 2; colour++) {
        const uint32_t *words =
            download->words + row_start(lattice, replica, colour, y) * TILE_WORDS;
        for (uint32_t i = 0; i < lattice.size / 2; i++)
            row[2 * i + (y + colour) % 2] = words[i / WORD_SPINS] >> i % WORD_SPINS & 1 ? up : down;
    }
}

static void fill_spins(const void *source, size_t index, void *row) {
    const Download *download = source;
    const size_t size = (size_t)download->ising->size;
    unpack_row(download, (uint32_t)(index / size), (uint32_t)(index % size), (uint8_t)-1, 1, row);
}

// Lays out a grid's lattices as they are on screen, but without gaps. Unused cells are grey.
static void fill_greys(const void *source, size_t y, void *row) {
    const Download *download = source;
    const size_t size = (size_t)download->ising->size;
    const uint32_t columns = grid_columns(download->ising);
    uint8_t *pixels = row;
    for (uint32_t column = 0; column < columns; column++, pixels += size) {
        const uint32_t replica = (uint32_t)(y / size) * columns + column;
        if (replica < ising_replicas(download->ising))
            unpack_row(download, replica, (uint32_t)(y % size), 0, UINT8_MAX, pixels);
        else
            for (size_t x = 0; x < size; x++)
                pixels[x] = MID_GREY;
    }
}

void ising_write_png(KsRun *run) {
    const Download download = {ks_params(run), ks_read(run, &ising_spins)};
    const size_t size = (size_t)download.ising->size;
    ks_save_greys(run, size * grid_columns(download.ising), size * grid_rows(download.ising),
                  fill_greys, &download);
}

void ising_write_npy(KsRun *run) {
    const Download download = {ks_params(run), ks_read(run, &ising_spins)};
    const size_t size = (size_t)download.ising->size;
    const size_t replicas = ising_replicas(download.ising);
    ks_save_array(run, KS_I8, replicas > 1 ? KS_SHAPE(replicas, size, size) : KS_SHAPE(size, size),
                  fill_spins, &download);
}
