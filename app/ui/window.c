#include "ui/window.h"

#include <SDL.h>

struct Window {
    SDL_Window *sdl;
    SDL_GLContext context;
    GLuint vertex_array; // Empty, but the core profile draws nothing without one.
    Size offscreen;      // Zero for a real window.
};

bool has_display(void) {
    const char *x11 = g_getenv("DISPLAY"), *wayland = g_getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
}

static bool start_video(bool offscreen, GError **error) {
    // Without this check SDL would try each of its drivers, and each would print an error.
    if (!offscreen && !has_display() && !g_getenv("SDL_VIDEODRIVER"))
        return failure(error, "there is no display");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_MINIMIZE_ON_FOCUS_LOSS, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (SDL_Init(SDL_INIT_EVENTS) != 0 || SDL_VideoInit(offscreen ? "offscreen" : NULL) != 0)
        return failure(error, "%s", SDL_GetError());
    // If the display does not answer, SDL falls back on a driver that shows nothing.
    const char *driver = SDL_GetCurrentVideoDriver();
    const bool is_invisible = g_str_equal(driver, "offscreen") || g_str_equal(driver, "dummy");
    return offscreen || !is_invisible || g_strcmp0(g_getenv("SDL_VIDEODRIVER"), driver) == 0 ||
           failure(error, "there is no display");
}

static bool create(Window *window, Size size, GError **error) {
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    window->sdl = SDL_CreateWindow(
        "Kernelscope", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.width, size.height,
        SDL_WINDOW_OPENGL | SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    window->context = window->sdl ? SDL_GL_CreateContext(window->sdl) : NULL;
    if (!window->context)
        return failure(error, "OpenGL 3.3 does not start (%s)", SDL_GetError());
    // GLEW loads OpenGL, and then GLX or EGL, whichever it was built for. The second part fails if
    // the window has the other one, and we do not need it. So its status says nothing by itself.
    const GLenum status = glewInit();
    if (!GLEW_VERSION_3_3)
        return failure(error, "OpenGL does not load (%s)", glewGetErrorString(status));
    SDL_SetWindowMinimumSize(window->sdl, MIN_WIDTH, MIN_HEIGHT);
    SDL_GL_SetSwapInterval(1);
    glGenVertexArrays(1, &window->vertex_array);
    glBindVertexArray(window->vertex_array);
    return true;
}

Window *window_open(Size size, bool offscreen, GThreadFunc background_task, void *data,
                    GError **error) {
    g_autoptr(Window) window = g_new0(Window, 1);
    g_autoptr(GError) why = NULL;
    if (offscreen)
        window->offscreen = size;
    // SDL may fork as it starts, to find D-Bus, and a lock that another thread held at that moment
    // would hang the child. So the thread comes after.
    if (start_video(offscreen, &why)) {
        GThread *thread = g_thread_new("meanwhile", background_task, data);
        create(window, offscreen ? (Size){MIN_WIDTH, MIN_HEIGHT} : size, &why);
        g_thread_join(thread);
    }
    if (!why)
        return g_steal_pointer(&window);
    if (offscreen)
        (void)failure(error, "cannot draw a screenshot: %s; install EGL (libegl1) and Mesa",
                      why->message);
    else
        (void)failure(error, "cannot open a window: %s; to run without one, add --headless",
                      why->message);
    return NULL;
}

void window_close(Window *window) {
    g_clear_pointer(&window->context, SDL_GL_DeleteContext);
    g_clear_pointer(&window->sdl, SDL_DestroyWindow);
    SDL_VideoQuit();
    SDL_Quit();
    g_free(window);
}

static void *current_display(const char *getter) {
    void *(*get)(void) = (void *(*)(void))SDL_GL_GetProcAddress(getter);
    return get ? get() : NULL;
}

GlHandles window_gl_handles(const Window *window) {
    void *glx = g_str_equal(SDL_GetCurrentVideoDriver(), "x11")
                    ? current_display("glXGetCurrentDisplay")
                    : NULL;
    return (GlHandles){window->context, glx ? glx : current_display("eglGetCurrentDisplay"), !glx};
}

void window_set_title(Window *window, const char *subject) {
    g_autofree char *title = g_strconcat("Kernelscope: ", subject, NULL);
    SDL_SetWindowTitle(window->sdl, title);
}

void window_show(Window *window) {
    SDL_ShowWindow(window->sdl);
}

bool window_is_visible(const Window *window) {
    return (SDL_GetWindowFlags(window->sdl) & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED)) == 0;
}

void window_set_fullscreen(Window *window, bool fullscreen) {
    SDL_SetWindowFullscreen(window->sdl, fullscreen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
}

KsBox window_geometry(const Window *window) {
    KsBox geometry;
    SDL_GetWindowPosition(window->sdl, &geometry.x, &geometry.y);
    SDL_GetWindowSize(window->sdl, &geometry.width, &geometry.height);
    return geometry;
}

void window_set_geometry(Window *window, KsBox geometry) {
    SDL_SetWindowSize(window->sdl, geometry.width, geometry.height);
    SDL_SetWindowPosition(window->sdl, geometry.x, geometry.y);
}

Size window_size(const Window *window) {
    Size size = window->offscreen;
    if (size.width == 0)
        SDL_GL_GetDrawableSize(window->sdl, &size.width, &size.height);
    return (Size){MAX(size.width, 1), MAX(size.height, 1)};
}

double window_density(const Window *window) {
    int width = 0;
    SDL_GetWindowSize(window->sdl, &width, NULL);
    return (double)window_size(window).width / MAX(width, 1);
}

void window_swap(Window *window) {
    SDL_GL_SwapWindow(window->sdl);
}

void window_wake(void) {
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}
