// Reads the polygon back to the host, checks it, and writes it to files.
#include <math.h>
#include <string.h>

#include "snake/snake.h"

// Reads the node count from the device too, because in the middle of a pass the host's is out of
// date.
Polygon snake_read_polygon(KsRun *run) {
    const Snake *snake = ks_read(run, &snake_regions);
    const Node *nodes = ks_read(run, &snake_polygon);
    return snake && nodes ? (Polygon){nodes, snake->nodes} : (Polygon){0};
}

static Node node_after(Polygon polygon, int node) {
    return polygon.nodes[next_node(node, polygon.count)];
}

int snake_nearest_node(Polygon polygon, KsPoint to, double within) {
    int nearest = -1;
    for (int i = 0; i < polygon.count; i++) {
        const double distance = hypot(polygon.nodes[i].x - to.x, polygon.nodes[i].y - to.y);
        if (distance < within) {
            within = distance;
            nearest = i;
        }
    }
    return nearest;
}

static int64_t signed_area(Polygon polygon) {
    int64_t pixels = 0;
    for (int i = 0; i < polygon.count; i++) {
        const Node a = polygon.nodes[i];
        const Node b = node_after(polygon, i);
        for (int32_t y = a.y < b.y ? a.y : b.y; crosses_row(a, b, y); y++)
            pixels += a.y < b.y ? cut_column(a, b, y) : -cut_column(a, b, y);
    }
    return pixels;
}

// Returns whether `edge` intersects none of the first `others` edges, apart from itself.
static bool edge_is_clear(Polygon polygon, int edge, int others) {
    for (int i = 0; i < others; i++)
        if (i != edge && edges_intersect(polygon.nodes[edge], node_after(polygon, edge),
                                         polygon.nodes[i], node_after(polygon, i)))
            return false;
    return true;
}

bool snake_move_is_valid(Polygon polygon, int moved) {
    return edge_is_clear(polygon, previous_node(moved, polygon.count), polygon.count) &&
           edge_is_clear(polygon, moved, polygon.count) && signed_area(polygon) > 0;
}

bool snake_polygon_is_valid(Polygon polygon, KsBox roi) {
    for (int i = 0; i < polygon.count; i++) {
        const Node node = polygon.nodes[i];
        if (node.x < roi.x || node.y < roi.y || node.x > roi.x + roi.width ||
            node.y > roi.y + roi.height)
            return false;
    }
    for (int i = 0; i < polygon.count; i++)
        if (!edge_is_clear(polygon, i, i))
            return false;
    return signed_area(polygon) > 0;
}

typedef struct {
    Polygon polygon;
    int32_t width;
} Mask;

// Scanline fill: marks where the edges cross the row, and then toggles the colour at each mark.
static void fill_mask_row(const void *source, size_t y, void *row) {
    const Mask *mask = source;
    uint8_t *pixels = memset(row, 0, (size_t)mask->width);
    for (int i = 0; i < mask->polygon.count; i++) {
        const Node a = mask->polygon.nodes[i];
        const Node b = node_after(mask->polygon, i);
        if (crosses_row(a, b, (int32_t)y) && cut_column(a, b, (int32_t)y) < mask->width)
            pixels[cut_column(a, b, (int32_t)y)] ^= UINT8_MAX;
    }
    uint8_t colour = 0;
    for (int32_t x = 0; x < mask->width; x++)
        pixels[x] = colour ^= pixels[x];
}

void snake_write_mask(KsRun *run) {
    const KsBox image = snake_whole_image(run);
    const Mask mask = {snake_read_polygon(run), image.width};
    ks_save_greys(run, (size_t)image.width, (size_t)image.height, fill_mask_row, &mask);
}

static void fill_table_row(const void *source, size_t index, void *row) {
    const Node node = ((const Node *)source)[index];
    double *cells = row;
    cells[0] = node.x;
    cells[1] = node.y;
}

void snake_write_table(KsRun *run) {
    const Polygon polygon = snake_read_polygon(run);
    ks_save_table(run, KS_NAMES("x", "y"), (size_t)polygon.count, fill_table_row, polygon.nodes);
}

void snake_write_svg(KsRun *run) {
    const Polygon polygon = snake_read_polygon(run);
    const KsBox image = snake_whole_image(run);
    ks_print(run,
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
             "viewBox=\"0 0 %d %d\">\n",
             image.width, image.height, image.width, image.height);
    ks_print(run, "<polygon fill=\"#ffc761\" fill-opacity=\"0.3\" stroke=\"#e07b00\" "
                  "stroke-width=\"2\" vector-effect=\"non-scaling-stroke\" points=\"");
    for (int i = 0; i < polygon.count; i++)
        ks_print(run, "%s%d,%d", i > 0 ? " " : "", polygon.nodes[i].x, polygon.nodes[i].y);
    ks_print(run, "\"/>\n</svg>\n");
}
