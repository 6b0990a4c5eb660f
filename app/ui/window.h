// The SDL window and its OpenGL context, or an offscreen context for drawing without a display.
#ifndef UI_WINDOW_H
#define UI_WINDOW_H

#include "device/device.h"
#include "render/gl.h"

// The smallest size that a window may have.
enum { MIN_WIDTH = 320, MIN_HEIGHT = 240 };

typedef struct Window Window;

// Opens a hidden window and makes its context current, or returns NULL. That takes a while, so
// `background_task` runs with `data` on another thread in the meantime, and is waited for.
Window *window_open(Size size, bool offscreen, GThreadFunc background_task, void *data,
                    GError **error);
void window_close(Window *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_close)

// Returns the handles that a device needs to share buffers with this context.
GlHandles window_gl_handles(const Window *window);

// Shows the window. It is opened hidden, so that a run that is refused never flashes a window.
void window_show(Window *window);

// Sets the title to "Kernelscope: " and `subject`.
void window_set_title(Window *window, const char *subject);

// Whether the window is neither hidden nor minimised.
bool window_is_visible(const Window *window);
void window_set_fullscreen(Window *window, bool fullscreen);

// Returns the window's position and size on the desktop, in the mouse's units, not in pixels.
KsBox window_geometry(const Window *window);
void window_set_geometry(Window *window, KsBox geometry);

// Returns the size in pixels. It can change at any time, as when a projector is plugged in, so ask
// for every frame.
Size window_size(const Window *window);

// Returns the pixels per unit of the mouse's coordinates, which is 2 on many laptops.
double window_density(const Window *window);

// Presents what has been drawn.
void window_swap(Window *window);

// Ends the main thread's wait for events. Any thread may call this.
void window_wake(void);

// Whether the environment names an X11 or Wayland display.
bool has_display(void);

#endif
