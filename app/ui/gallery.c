#include "ui/gallery.h"

#include "base/system.h"
#include "media/still.h"
#include "session/tour.h"
#include "session/tour_file.h"

// Lengths in ems.
static const double margin = 2;
static const double gap = 1.2;
static const double header_height = 4;
static const double footer_height = 4.4;
static const double title_height = 2;
static const double aspect = 1.6; // Of a thumbnail.

typedef struct {
    size_t count, columns;
    double em;
    KsRect first; // The first tile's thumbnail.
    Point pitch;  // From one tile to the next, across and down.
} TileGrid;

// The tiles of the sims and the lessons come first.
static size_t sim_tiles(const View *view) {
    return view->sims->count + view->sims->lesson_count;
}

static const KsSim *sim_of_tile(const View *view, size_t tile) {
    const SimList *sims = view->sims;
    return tile < sims->count ? sims->at[tile].sim : sims->lesson(tile - sims->count);
}

// A lesson's tour has no tile, as it starts from the lesson. The caller frees the list.
static GStrv tours_with_tiles(void) {
    g_auto(GStrv) all = tour_names();
    GPtrArray *names = g_ptr_array_new();
    EACH_VALUE (all, name)
        if (!g_str_has_suffix(*name, LESSON_TOUR_SUFFIX))
            g_ptr_array_add(names, g_strdup(*name));
    return names_sorted(names);
}

// Lays out the grid, with the number of columns that makes the tiles largest.
static TileGrid grid_for(const View *view) {
    const Size size = view->size;
    g_auto(GStrv) tours = tours_with_tiles();
    TileGrid best = {sim_tiles(view) + g_strv_length(tours), 1, default_em(size)};
    const double em = best.em;
    const Extent available = {size.width - (2 * margin - gap) * em,
                              size.height - (header_height + footer_height - gap) * em};
    for (size_t columns = 1; columns <= best.count; columns++) {
        const double rows = ceil((double)best.count / (double)columns);
        const double width =
            floor(fmin(available.width / (double)columns - gap * em,
                       aspect * (available.height / rows - (gap + title_height) * em)));
        if (width <= best.first.width)
            continue;
        best.columns = columns;
        best.pitch = (Point){width + gap * em, width / aspect + (gap + title_height) * em};
        best.first = (KsRect){(size.width - (double)columns * best.pitch.x + gap * em) / 2,
                              header_height * em + (available.height - rows * best.pitch.y) / 2,
                              width, floor(width / aspect)};
    }
    return best;
}

static KsRect tile_rect(const TileGrid *grid, size_t tile) {
    const size_t row = tile / grid->columns;
    return (KsRect){round(grid->first.x + (double)(tile % grid->columns) * grid->pitch.x),
                    round(grid->first.y + (double)row * grid->pitch.y), grid->first.width,
                    grid->first.height};
}

size_t gallery_tile_of_sim(const View *view) {
    const BuiltInSim *entry = sim_list_entry(view->sims, view->report->scene->sim);
    const int lesson = sim_list_lesson_index(view->sims, view->report->scene->sim);
    return entry         ? (size_t)(entry - view->sims->at)
           : lesson >= 0 ? view->sims->count + (size_t)lesson
                         : 0;
}

bool gallery_tile_at(const View *view, Point at, size_t *tile) {
    const TileGrid grid = grid_for(view);
    for (size_t i = 0; i < grid.count; i++) {
        const KsRect box = tile_rect(&grid, i);
        if (at.x < box.x || at.x >= box.x + box.width || at.y < box.y ||
            at.y >= box.y + box.height + title_height * grid.em)
            continue;
        *tile = i;
        return true;
    }
    return false;
}

size_t gallery_tile_beside(const View *view, int right, int down) {
    const TileGrid grid = grid_for(view);
    const int count = (int)grid.count;
    const int columns = (int)grid.columns;
    const int cells = (count + columns - 1) / columns * columns;
    const int below = ((int)view->tile + down * columns + cells) % cells;
    return (size_t)((MIN(below, count - 1) + right + count) % count);
}

Command *gallery_command(const View *view) {
    g_auto(GStrv) tours = tours_with_tiles();
    return view->tile < sim_tiles(view)
               ? command_new(view->commands, "sim", sim_of_tile(view, view->tile)->name, NULL)
               : command_new(view->commands, "tour", tours[view->tile - sim_tiles(view)], NULL);
}

static void destroy_surface(void *surface) {
    cairo_surface_destroy(surface);
}

// Returns a thumbnail scaled to the size of `box`. It is blank if there is no such picture.
static cairo_surface_t *thumbnail_new(const char *name, KsRect box) {
    cairo_surface_t *fitted =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)box.width, (int)box.height);
    g_autofree char *path = g_strdup_printf("assets/gallery/%s.jpg", name);
    g_autoptr(GBytes) bytes = embedded_bytes(path);
    g_autoptr(Still) still = bytes ? still_read_bytes(bytes, STILL_AS_RGBA, 1 << 22, NULL) : NULL;
    if (!still)
        return fitted;
    uint32_t *pixels = still->pixels;
    for (size_t i = 0; i < (size_t)still->width * still->height; i++)
        pixels[i] = GUINT32_SWAP_LE_BE(pixels[i]) >> 8; // Cairo has blue in the low byte.
    cairo_surface_t *whole =
        cairo_image_surface_create_for_data(still->pixels, CAIRO_FORMAT_RGB24, (int)still->width,
                                            (int)still->height, 4 * (int)still->width);
    cairo_t *cairo = cairo_create(fitted);
    cairo_scale(cairo, box.width / still->width, box.height / still->height);
    cairo_set_source_surface(cairo, whole, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_paint(cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(whole);
    return fitted;
}

static void draw_thumbnail(const Painter *painter, GHashTable *thumbnails, const char *name,
                           KsRect box) {
    cairo_surface_t *thumbnail = g_hash_table_lookup(thumbnails, name);
    if (!thumbnail || cairo_image_surface_get_width(thumbnail) != (int)box.width) {
        thumbnail = thumbnail_new(name, box);
        g_hash_table_insert(thumbnails, g_strdup(name), thumbnail);
    }
    cairo_set_source_surface(painter->cairo, thumbnail, box.x, box.y);
    cairo_rectangle(painter->cairo, box.x, box.y, box.width, box.height);
    cairo_fill(painter->cairo);
}

typedef struct {
    const char *name, *title, *help;
    const char *badge; // Or NULL.
} Tile;

static void draw_tile(const Painter *painter, const View *view, GHashTable *thumbnails, KsRect box,
                      Tile tile, bool is_selected) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const double border = round((is_selected ? 0.25 : 0.08) * em);
    painter_box(
        painter,
        (KsRect){box.x - border, box.y - border, box.width + 2 * border, box.height + 2 * border},
        border, is_selected ? theme->accent : theme->line, 1);
    draw_thumbnail(painter, thumbnails, tile.name, box);
    painter_text(painter, box.x + box.width / 2, box.y + box.height + 0.55 * em,
                 (TextStyle){is_selected ? theme->accent : theme->text, 1, is_selected,
                             ALIGN_CENTRE, box.width + gap * em},
                 tile.title);
    if (tile.badge) {
        const TextStyle badge = {theme->panel, 0.9, true};
        const double width = painter_measure(painter, badge, tile.badge).width + em;
        painter_box(painter, (KsRect){box.x + 0.4 * em, box.y + 0.4 * em, width, 1.4 * em},
                    0.3 * em, theme->accent, 1);
        painter_text(painter, box.x + 0.9 * em, box.y + 0.52 * em, badge, tile.badge);
    }
    if (is_selected)
        painter_text(painter, view->size.width / 2.0,
                     view->size.height - (footer_height - 0.2) * em,
                     (TextStyle){theme->text, 1.2, .align = ALIGN_CENTRE,
                                 .width = view->size.width - 2 * em},
                     tile.help);
}

void gallery_draw(OverlayTexture *overlay, Painter painter, const View *view,
                  GHashTable **thumbnails) {
    overlay->place = (KsRect){0};
    if (view->modal != MODAL_GALLERY)
        return;
    if (!*thumbnails)
        *thumbnails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_surface);
    const TileGrid grid = grid_for(view);
    const KsRect window = {0, 0, view->size.width, view->size.height};
    g_auto(GStrv) tours = tours_with_tiles();
    painter.em = grid.em;
    painter.cairo = overlay_texture_begin(overlay, window);
    painter_box(&painter, window, 0, painter.theme->background, 1);
    painter_text(&painter, window.width / 2, 1.3 * painter.em,
                 (TextStyle){painter.theme->text, 1.7, true, ALIGN_CENTRE}, "Kernelscope");
    for (size_t i = 0; i < grid.count; i++) {
        const KsSim *sim = sim_of_tile(view, MIN(i, sim_tiles(view) - 1));
        g_autoptr(Tour) tour = i < sim_tiles(view)
                                   ? NULL
                                   : tour_read(view->commands, tours[i - sim_tiles(view)], NULL);
        const Tile tile = tour ? (Tile){tour->name, tour->title, tour->help, "Tour"}
                               : (Tile){sim->name, sim->title, sim->help,
                                        i < view->sims->count ? NULL : "Lesson"};
        draw_tile(&painter, view, *thumbnails, tile_rect(&grid, i), tile, i == view->tile);
    }
    painter_text(&painter, window.width / 2, window.height - 2.1 * painter.em,
                 (TextStyle){painter.theme->faint, 0.9, .align = ALIGN_CENTRE},
                 "The arrow keys choose, Enter or a click opens, and Esc goes back.");
    overlay_texture_end(overlay, painter.cairo);
}
