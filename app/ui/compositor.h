// All that the window shows, put together: the picture, the panel and the overlays.
#ifndef UI_COMPOSITOR_H
#define UI_COMPOSITOR_H

#include "render/overlay_texture.h"
#include "render/picture.h"
#include "ui/panel.h"

enum { PANELS_A_SECOND = 10 }; // Drawings of the panel, while the sim runs.

// From the lowest up. A recording has those below the notice.
typedef enum {
    OVERLAY_LABELS,
    OVERLAY_CAPTION,
    OVERLAY_CARD,
    OVERLAY_PROBLEM,
    OVERLAY_HELP,
    OVERLAY_GALLERY,
    OVERLAY_NOTICE,
    OVERLAY_RECORDING,
    OVERLAY_COUNT
} Overlay;

typedef struct {
    View *view;
    Picture picture;
    GLuint overlay_texture_program;
    PangoLayout *layout;
    PanelRows rows;
    OverlayTexture panel, bottom_panels, overlays[OVERLAY_COUNT];
    GHashTable *thumbnails; // The gallery's.

    // Cairo is slow, so each overlay has a note of what it shows, and is left alone until that
    // changes.
    char *showing[OVERLAY_COUNT];
    bool panel_is_stale; // And the drawers with it.
} Compositor;

Compositor *compositor_new(View *view, bool may_share, GError **error);
void compositor_free(Compositor *compositor);

// Draws into the current target, which has the view's size.
void compositor_draw(Compositor *compositor);

bool compositor_save(Compositor *compositor, const char *path, GError **error);

// For a recording, as gl_capture() gives it.
uint8_t *compositor_capture(Compositor *compositor, GError **error);

#endif
