// A real window on a private X server: keys and clicks go in, and the screen's pixels come out.
// KERNELSCOPE_TEST_DISPLAY names a display to use instead.
#pragma once

#include "results.h"

#define WINDOW_TEST(function) cmocka_unit_test_setup_teardown(function, desktop_new, desktop_free)

typedef struct Desktop Desktop;

// The group's fixtures run the server, and each test's fixtures make its state a Desktop.
int server_start(void **state);
int server_stop(void **state);
int desktop_new(void **state);
int desktop_free(void **state);
// The test's Desktop. Skips the test if there is no server or no xdotool.
Desktop *desktop_or_skip(void **state);

// Opens a WINDOW, and gives it the keyboard.
void window_start(Desktop *desktop, const char *wrapper, const char *arguments);
// Waits for the next window of the same program, and gives it the keyboard.
void window_find(Desktop *desktop);
// The same as window_start(), on a SMALL lattice.
void window_open(Desktop *desktop, const char *wrapper, const char *arguments);
// Presses Ctrl+Q and asserts status 0. The desktop keeps the process, with its --json.
const Process *window_quit(Desktop *desktop);
const Process *window_end(Desktop *desktop, int status);

void xdotool(const Desktop *desktop, const char *commands);
unsigned long window_id(const Desktop *desktop);
Process *window_process(const Desktop *desktop);
void point_at(const Desktop *desktop, int x, int y);
Picture *window_picture(const Desktop *desktop);

// Each of these watches the screen until it shows what is wanted, and fails if it never does.
typedef bool Sight(const Picture *picture, const void *wanted);
void await(Desktop *desktop, Sight *is_seen, const void *wanted, const char *what);
Sight has_saved; // What it wants is a path.
// Notices come and go over the lowest rows, so only the rows above them count.
enum { CLEAR_ROWS = 26 };
void await_lattice(Desktop *desktop, const char *lattice);
void await_lattice_after(Desktop *desktop, const char *headless_arguments);
void await_match(Desktop *desktop, const Picture *picture, Box box);
void await_change(Desktop *desktop, const Picture *picture, Box box);
// Waits until standard error has had `part` in it `count` times.
void await_messages(Desktop *desktop, const char *part, unsigned count);

static const Box clear_view = {0, 0, VIEW_SIDE, (CLEAR_ROWS * SPIN_PIXELS)};
static const Box panel = {VIEW_SIDE, 0, WINDOW_WIDTH - VIEW_SIDE, VIEW_SIDE};

// Presses a key in a paused window, and returns once the panel shows that it has had its effect.
void press_and_await_panel(Desktop *desktop, const char *key);
