// All that the window shows, put together: the picture, the panel and the overlays.
#ifndef UI_SCREEN_H
#define UI_SCREEN_H

#include "render/picture.h"
#include "render/sheet.h"
#include "ui/panel.h"

typedef struct {
    View *view;
    Picture picture;
    GLuint sheet_program;
    PangoLayout *layout;
    PanelRows rows;
    Sheet panel, drawers, labels, problem, notice, help;

    // Cairo is slow, so each sheet keeps a note of what it shows, and is left alone until that
    // changes.
    char *labels_showing, *problem_showing, *notice_showing, *help_showing;
    bool panel_is_stale; // And the drawers with it.
} Screen;

Screen *screen_new(View *view, bool may_share, GError **error);
void screen_free(Screen *screen);

// Draws into the current target, which has the view's size.
void screen_draw(Screen *screen);

bool screen_save(Screen *screen, const char *path, GError **error);

#endif
