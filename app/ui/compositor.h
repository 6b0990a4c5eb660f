// The compositor puts together all that the window shows: the picture, the panels and the overlays.
#ifndef UI_COMPOSITOR_H
#define UI_COMPOSITOR_H

#include "render/overlay_texture.h"
#include "render/picture.h"
#include "ui/buffer_axes.h"
#include "ui/panel.h"
#include "ui/trace_view.h"

enum { PANEL_REDRAWS_PER_SECOND = 10 }; // While the sim runs.

// The overlays, in the order in which they are drawn. A recording has those before OVERLAY_NOTICE,
// and a screenshot has all but OVERLAY_RECORDING.
typedef enum {
    OVERLAY_CELLS,
    OVERLAY_MARGINS,
    OVERLAY_LABELS = OVERLAY_MARGINS + MARGINS,
    OVERLAY_CAPTION,
    OVERLAY_ABOUT,
    OVERLAY_PROBLEM,
    OVERLAY_HELP,
    OVERLAY_GALLERY,
    OVERLAY_NOTICE,
    OVERLAY_RECORDING,
    OVERLAY_COUNT
} Overlay;

typedef struct {
    View *view; // Borrowed.
    Picture picture;
    GLuint overlay_program;
    PangoLayout *layout;
    PanelRows rows;
    OverlayTexture panel, bottom_panels, overlays[OVERLAY_COUNT];
    TraceView trace_view;
    Listing listings[2];    // For the source panel.
    GHashTable *thumbnails; // The gallery's cache, or NULL until it is first opened.

    // Cairo is slow, so each overlay has a key that describes what it shows, and is drawn again
    // only when that key changes.
    char *cache_keys[OVERLAY_COUNT];

    // Set this to have the side panel and the bottom panels drawn again.
    bool panel_is_stale;
} Compositor;

// Returns NULL if OpenGL rejects a shader. `view` must outlive the compositor. Without `may_share`,
// pictures always go through main memory.
Compositor *compositor_new(View *view, bool may_share, GError **error);
void compositor_free(Compositor *compositor);

// Draws everything into the bound framebuffer, which must have the view's size.
void compositor_draw(Compositor *compositor);

// Saves a screenshot as a PNG file.
bool compositor_save(Compositor *compositor, const char *path, GError **error);

// Draws one frame of a recording, and returns its pixels as gl_capture() does.
uint8_t *compositor_capture(Compositor *compositor, GError **error);

#endif
