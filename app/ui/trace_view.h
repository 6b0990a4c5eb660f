// The trace view fills the window with its panes. Each is kept in a texture, and is drawn again
// only when what it shows has changed.
#ifndef UI_TRACE_VIEW_H
#define UI_TRACE_VIEW_H

#include "render/overlay_texture.h"
#include "ui/listing.h"
#include "ui/view.h"

typedef enum {
    PANE_HEADER,
    PANE_SOURCE,
    PANE_THREAD,
    PANE_MEMORY,
    PANE_WARPS,
    PANE_KEYS,
    PANE_COUNT
} PaneName;

// All zeros is a valid trace view.
typedef struct {
    OverlayTexture textures[PANE_COUNT];
    char *cache_keys[PANE_COUNT];
    GArray *clicks[PANE_COUNT];
    Listing listing;
} TraceView;

void trace_view_clear(TraceView *trace_view);

// Draws the view's trace into the bound framebuffer. `program` is as for overlay_texture_draw().
void trace_view_draw(TraceView *trace_view, Painter painter, const View *view, GLuint program);

// Returns the command for a click at that point, or NULL. With `is_drag`, only the scrubber
// answers, wherever the mouse is.
Command *trace_view_click(const TraceView *trace_view, const View *view, Point at, bool is_drag);

// Whether a drag that begins at that point scrubs through time.
bool trace_view_scrubs_at(const TraceView *trace_view, Point at);

// Writes the view as a figure for a slide: PNG, SVG or PDF.
bool trace_view_export(const View *view, const char *path, GError **error);

#endif
