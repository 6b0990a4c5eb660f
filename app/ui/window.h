// The window and its OpenGL context, or a context alone for pictures without a display.
#ifndef UI_WINDOW_H
#define UI_WINDOW_H

#include "device/device.h"
#include "render/gl.h"

enum { MIN_WIDTH = 320, MIN_HEIGHT = 240 };

typedef struct Window Window;

// That takes a while, so `meanwhile` is called with `data` on another thread, and waited for.
Window *window_open(Size size, bool offscreen, GThreadFunc meanwhile, void *data, GError **error);
void window_close(Window *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_close)

GlHandles window_gl_handles(const Window *window);

// It is opened hidden, so that a run that is refused never flashes a window.
void window_show(Window *window);
void window_set_title(Window *window, const char *subject);
bool window_is_visible(const Window *window);
void window_set_fullscreen(Window *window, bool fullscreen);

// On the desktop, in the units of the mouse.
KsBox window_place(const Window *window);
void window_set_place(Window *window, KsBox place);

// In pixels. Projectors come and go, so ask at every frame.
Size window_size(const Window *window);

// Pixels to a unit of the mouse's coordinates: 2 on many laptops.
double window_density(const Window *window);

void window_swap(Window *window);

// Any thread may call this to end a wait for events.
void window_wake(void);

#endif
