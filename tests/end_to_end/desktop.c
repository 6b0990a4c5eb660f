#include "desktop.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Process *xvfb;    // NULL on a display that was given.
    Display *display; // NULL if there is none.
} Server;

struct Desktop {
    Display *display;
    void *folder;
    Process *app;
    Window window;
};

// Windows may vanish while we look at them. The calls then report failure, which is enough.
static int ignore_error(G_GNUC_UNUSED Display *display, G_GNUC_UNUSED XErrorEvent *event) {
    return 0;
}

// Xvfb picks a free display, and prints its number when it is ready.
static char *await_display_name(Process *xvfb) {
    char number[16] = "";
    const gint64 deadline = generous_deadline();
    while (pread(xvfb->files[0], number, sizeof number - 1, 0) <= 0 || !strchr(number, '\n'))
        if (process_has_ended(xvfb) || !keep_waiting(deadline))
            fail_msg("Xvfb does not start: %s", xvfb->err ? xvfb->err : "it hangs");
    return g_strconcat(":", g_strchomp(number), NULL);
}

int server_start(void **state) {
    Server *server = *state = g_new0(Server, 1);
    g_autofree char *name = g_strdup(g_getenv("KERNELSCOPE_TEST_DISPLAY"));
    if (!name && !has_program("Xvfb"))
        return 0;
    if (!name) {
        server->xvfb =
            process_start("Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24");
        name = await_display_name(server->xvfb);
    }
    g_setenv("DISPLAY", name, TRUE);
    XSetErrorHandler(ignore_error);
    server->display = XOpenDisplay(name);
    return server->display ? 0 : -1;
}

int server_stop(void **state) {
    g_autofree Server *server = *state;
    if (!server)
        return 0;
    g_clear_pointer(&server->display, XCloseDisplay);
    if (server->xvfb && !process_has_ended(server->xvfb)) {
        kill(server->xvfb->pid, SIGTERM); // Lets it remove its socket.
        process_wait(server->xvfb);
    }
    g_clear_pointer(&server->xvfb, process_free);
    return 0;
}

int desktop_new(void **state) {
    const Server *server = *state;
    Desktop *desktop = *state = g_new0(Desktop, 1);
    desktop->display = server->display;
    return folder_enter(&desktop->folder);
}

int desktop_free(void **state) {
    g_autofree Desktop *desktop = *state;
    g_clear_pointer(&desktop->app, process_free);
    return folder_leave(&desktop->folder);
}

Desktop *desktop_or_skip(void **state) {
    Desktop *desktop = *state;
    SKIP_UNLESS(desktop->display && has_program("xdotool"), "Xvfb and xdotool");
    return desktop;
}

// With the user's own kernels, the window belongs to a child of the process that was started.
static bool is_or_descends_from(long process, GPid pid) {
    g_autofree char *path = g_strdup_printf("/proc/%ld/status", process);
    g_autofree char *parent = g_strdup_printf("PPid:\t%d\n", pid);
    g_autofree char *status = NULL;
    return process == pid ||
           (g_file_get_contents(path, &status, NULL, NULL) && strstr(status, parent));
}

static bool belongs_to(Display *display, Window window, GPid pid) {
    Atom type = None;
    int format = 0;
    unsigned long count = 0;
    unsigned long left = 0;
    unsigned char *owner = NULL;
    XGetWindowProperty(display, window, XInternAtom(display, "_NET_WM_PID", False), 0, 1, False,
                       AnyPropertyType, &type, &format, &count, &left, &owner);
    const bool belongs = owner && count == 1 && is_or_descends_from(*(long *)owner, pid);
    XFree(owner);
    return belongs;
}

// Looks at every level, as a window manager would put a frame around the window.
static Window find_window(Display *display, GPid pid) {
    g_autoptr(GArray) windows = g_array_new(FALSE, FALSE, sizeof(Window));
    g_array_append_val(windows, DefaultRootWindow(display));
    for (unsigned i = 0; i < windows->len; i++) {
        const Window window = g_array_index(windows, Window, i);
        XWindowAttributes attributes;
        if (!XGetWindowAttributes(display, window, &attributes) ||
            attributes.map_state != IsViewable)
            continue;
        if (belongs_to(display, window, pid))
            return window;
        Window unused = None;
        Window *children = NULL;
        unsigned count = 0;
        if (XQueryTree(display, window, &unused, &unused, &children, &count))
            g_array_append_vals(windows, children, count);
        XFree(children);
    }
    return None;
}

static void assert_still_open(Desktop *desktop) {
    if (process_has_ended(desktop->app))
        fail_msg("%s\nended early, with %d:\n%s", desktop->app->command, desktop->app->status,
                 desktop->app->err);
}

void window_start(Desktop *desktop, const char *wrapper, const char *arguments) {
    g_autofree char *on_x11 = g_strconcat("env SDL_VIDEODRIVER=x11 ", wrapper, NULL);
    g_autofree char *all = g_strconcat(WINDOW " --json ", arguments, NULL);
    g_clear_pointer(&desktop->app, process_free);
    desktop->app = kernelscope_start(on_x11, all);
    window_find(desktop);
}

void window_find(Desktop *desktop) {
    const gint64 deadline = generous_deadline();
    while ((desktop->window = find_window(desktop->display, desktop->app->pid)) == None) {
        assert_still_open(desktop);
        assert_true(keep_waiting(deadline));
    }
    XSetInputFocus(desktop->display, desktop->window, RevertToPointerRoot, CurrentTime);
    XSync(desktop->display, False);
}

void window_open(Desktop *desktop, const char *wrapper, const char *arguments) {
    g_autofree char *all = g_strconcat(SMALL " ", arguments, NULL);
    window_start(desktop, wrapper, all);
}

const Process *window_quit(Desktop *desktop) {
    return window_end(desktop, DONE);
}

const Process *window_end(Desktop *desktop, int status) {
    xdotool(desktop, "key ctrl+q");
    assert_status(process_wait(desktop->app), status);
    return desktop->app;
}

void xdotool(const Desktop *desktop, const char *commands) {
    g_autoptr(Process) run = process_wait(
        process_start("env DISPLAY=%s xdotool %s", DisplayString(desktop->display), commands));
    assert_status(run, DONE);
}

unsigned long window_id(const Desktop *desktop) {
    return desktop->window;
}

Process *window_process(const Desktop *desktop) {
    return desktop->app;
}

void point_at(const Desktop *desktop, int x, int y) {
    g_autofree char *move = g_strdup_printf("mousemove --window %lu %d %d", desktop->window, x, y);
    xdotool(desktop, move);
}

Picture *window_picture(const Desktop *desktop) {
    Picture *picture = picture_new(WINDOW_WIDTH, VIEW_SIDE);
    XImage *image = XGetImage(desktop->display, desktop->window, 0, 0, WINDOW_WIDTH, VIEW_SIDE,
                              AllPlanes, ZPixmap);
    if (!image)
        return picture;
    for (int y = 0; y < VIEW_SIDE; y++)
        for (int x = 0; x < WINDOW_WIDTH; x++)
            picture->pixels[y * WINDOW_WIDTH + x] = XGetPixel(image, x, y) & 0xffffff;
    XDestroyImage(image);
    return picture;
}

void await(Desktop *desktop, Sight *is_seen, const void *wanted, const char *what) {
    const gint64 deadline = generous_deadline();
    for (;;) {
        g_autofree Picture *picture = window_picture(desktop);
        if (is_seen(picture, wanted))
            return;
        assert_still_open(desktop);
        if (!keep_waiting(deadline)) {
            g_autofree char *shown = picture_lattice(picture);
            for (size_t row = 0; row < SIDE; row++)
                print_error("%.*s\n", SIDE, shown + row * SIDE);
            fail_msg("the window shows the above, and never %s", what);
        }
    }
}

void await_messages(Desktop *desktop, const char *part, unsigned count) {
    const gint64 deadline = generous_deadline();
    while (process_count_messages(desktop->app, part) < count) {
        assert_still_open(desktop);
        if (!keep_waiting(deadline))
            fail_msg("%s\nnever said '%s' %u times", desktop->app->command, part, count);
    }
}

static bool shows_lattice(const Picture *picture, const void *lattice) {
    g_autofree char *shown = picture_lattice(picture);
    return strncmp(shown, lattice, (size_t)CLEAR_ROWS * SIDE) == 0;
}

void await_lattice(Desktop *desktop, const char *lattice) {
    await(desktop, shows_lattice, lattice, "the expected lattice");
}

void await_lattice_after(Desktop *desktop, const char *headless_arguments) {
    g_autofree char *lattice = lattice_after(headless_arguments);
    await(desktop, shows_lattice, lattice, headless_arguments);
}

typedef struct {
    const Picture *picture;
    Box box;
    bool matches;
} Comparison;

static bool compares(const Picture *picture, const void *wanted) {
    const Comparison *comparison = wanted;
    return pictures_match(picture, comparison->picture, comparison->box) == comparison->matches;
}

void await_match(Desktop *desktop, const Picture *picture, Box box) {
    await(desktop, compares, &(Comparison){picture, box, true}, "the earlier picture");
}

void await_change(Desktop *desktop, const Picture *picture, Box box) {
    await(desktop, compares, &(Comparison){picture, box, false}, "a change");
}

void press_and_await_panel(Desktop *desktop, const char *key) {
    g_autofree Picture *before = window_picture(desktop);
    g_autofree char *press = g_strconcat("key ", key, NULL);
    xdotool(desktop, press);
    await_change(desktop, before, panel);
}

bool has_saved(G_GNUC_UNUSED const Picture *picture, const void *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}
