// A seeded monkey at the real window: keys, typed commands, the mouse, resizes and device switches,
// across all sims, the lessons and a puzzle. It is at its best in a build with the sanitizers.
//
// KERNELSCOPE_MONKEY=ACTIONS,SEED asks for a long run, which also dares the heavy presets.
#include <string.h>

#include "desktop.h"

enum { SHORT_RUN = 550, BATCH = 15, PATIENCE_MINUTES = 10 };

typedef struct {
    GRand *rng;
    bool is_bold;
    unsigned long window;
    const Process *sim; // What `list SIM --json` says of the sim that it went to last.
    GString *batch;     // For xdotool.
} Monkey;

static int roll(const Monkey *monkey, int sides) {
    return g_rand_int_range(monkey->rng, 0, sides);
}

// One of the parts between bars.
static char *any_of(const Monkey *monkey, const char *choices) {
    g_auto(GStrv) parts = g_strsplit(choices, "|", -1);
    return g_strdup(parts[roll(monkey, (int)g_strv_length(parts))]);
}

static const json_t *any_entry(const Monkey *monkey, const char *section) {
    const json_t *entries = json_at(monkey->sim, section);
    return json_array_get(entries, (size_t)roll(monkey, (int)json_array_size(entries)));
}

static const char *name_in(const json_t *entry) {
    return json_string_value(json_object_get(entry, "name"));
}

static void type_command(const Monkey *monkey, const char *text) {
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append_printf(
        monkey->batch, " key --delay 0 F2 type --delay 0 --args 1 %s key --delay 0 Return", quoted);
}

static void press_key(const Monkey *monkey) {
    g_autofree char *key = any_of(
        monkey,
        monkey->is_bold && roll(monkey, 8) == 0
            ? "3|4|5|6|7|8|9|m|shift+m|shift+Right|c|Return|F11 F11 sleep 0.3"
            : "space|n|shift+n|r|ctrl+Left|ctrl+Right|Tab|shift+Tab|g|1|1|2|b|shift+b|d|shift+d|k|"
              "shift+k|v|shift+v|Up|Down|Down|Left|Left|Right|Right|shift+Left|alt+Left|alt+Right|"
              "BackSpace|i|j|t|z|z|shift+z|s|e|shift+e|ctrl+s|ctrl+t|Next|Prior|p|l|a|h|ctrl+Up|"
              "ctrl+Down|Escape|Escape|Home|ctrl+n|ctrl+shift+Left|ctrl+shift+Right|x|x|w|u");
    g_string_append_printf(monkey->batch, " key --delay 0 %s", key);
}

// Mostly near the default, as a million of anything takes too long to show a fault.
static char *any_setting(const Monkey *monkey) {
    const json_t *param = any_entry(monkey, "params");
    const json_t *usual = json_object_get(param, "default");
    g_autofree char *range = g_strdup(json_string_value(json_object_get(param, "range")));
    g_autofree char *value = NULL;
    if (roll(monkey, 6) == 0)
        value = any_of(monkey, "0|1|-1|nan|1e30|1e-30|x|3,5,40,30|-9,-9,9999,9999|none|");
    else if (json_is_number(usual))
        value =
            g_strdup_printf(json_is_integer(usual) ? "%.0f" : "%g",
                            json_number_value(usual) * g_rand_double_range(monkey->rng, 0, 1.5));
    else
        value = any_of(monkey, g_strdelimit(range, ",", '|'));
    return g_strdup_printf("set %s=%s", name_in(param), g_strstrip(value));
}

// A # stands for any number.
static char *any_command(const Monkey *monkey) {
    g_autofree char *form = any_of(
        monkey,
        monkey->is_bold && roll(monkey, 10) == 0
            ? "tour showcase|tour phase-transitions|compare cpu|compare opencl|record off|record "
              "off"
            : "press # # # #|drag # #|release|zoom # # #|pan # #|orbit # #|pick # #|point # #|"
              "camera # # # # #|seed #|seek #|frame #|rewind #|forward #|stop #|font #|"
              "advance #|advance off|caption <b>%s & %n</b>|caption|mark|export # svg|"
              "save kept.ini|save kept.npz|open kept.ini|open kept.npz|open tour-1.ini|"
              "trace thread=# tick=#|trace group=#|trace line=#|next barrier #|writer #|trace off|"
              "open ising-1.png|open missing.csv|inspect off|compare off|nonsense");
    GString *text = g_string_new(NULL);
    for (const char *letter = form; *letter; letter++) {
        g_autofree char *number = any_of(monkey, "0|1|2|3|0.5|0.1|7|40|300|-1|-0.5|1e18|1e-18");
        g_string_append_len(text, *letter == '#' ? number : letter, *letter == '#' ? -1 : 1);
    }
    return g_string_free(text, FALSE);
}

static void use_mouse(const Monkey *monkey) {
    const int button = 1 + roll(monkey, 3) * roll(monkey, 3); // Mostly the left one.
    for (int i = 0; i < 2; i++)
        g_string_append_printf(monkey->batch, " mousemove --window %lu %d %d %s %d", monkey->window,
                               roll(monkey, 560), roll(monkey, 380), i ? "mouseup" : "mousedown",
                               button);
}

static void act(const Monkey *monkey) {
    const int kind = roll(monkey, 20);
    g_autofree char *command = NULL;
    if (kind < 10)
        press_key(monkey);
    else if (kind < 13)
        command = any_setting(monkey);
    else if (kind < 16)
        command = any_command(monkey);
    else if (kind < 17)
        command = g_strconcat("inspect ", name_in(any_entry(monkey, "buffers")), NULL);
    else if (kind < 19)
        use_mouse(monkey);
    else
        g_string_append_printf(monkey->batch, " windowsize %lu %d %d", monkey->window,
                               1 + roll(monkey, 800), 1 + roll(monkey, 600));
    if (command)
        type_command(monkey, command);
}

static void type_mark(const Monkey *monkey, unsigned number) {
    g_autofree char *command = g_strdup_printf("set mark%u=0", number);
    g_string_append(monkey->batch, " key --delay 0 Escape");
    type_command(monkey, command);
}

static bool hears_of_mark(Process *app, unsigned number) {
    g_autofree char *mark = g_strdup_printf("'mark%u'", number);
    const gint64 deadline = g_get_monotonic_time() + 5 * G_TIME_SPAN_SECOND;
    while (process_count_messages(app, mark) == 0)
        if (process_has_ended(app) || !keep_waiting(deadline))
            return false;
    return true;
}

// The engine reports the mark as an error once it has been through all that came before. With no
// window manager, the full screen can cost the window its keyboard, so the mark is typed again.
static void play_batch(Desktop *desktop, const Monkey *monkey, unsigned number) {
    Process *app = window_process(desktop);
    const gint64 deadline = g_get_monotonic_time() + PATIENCE_MINUTES * G_TIME_SPAN_MINUTE;
    g_autofree char *played = g_strdup(monkey->batch->str);
    do {
        if (process_has_ended(app) || g_get_monotonic_time() > deadline) {
            const char *tail =
                app->err ? app->err + MAX(strlen(app->err), 8000) - 8000 : "It hangs.";
            fprintf(stderr, "%s\nThe last batch:%s\n", tail, played);
            fail_msg("Batch %u got no answer", number);
        }
        window_find(desktop);
        type_mark(monkey, number);
        xdotool(desktop, monkey->batch->str);
        g_string_truncate(monkey->batch, 0);
    } while (!hears_of_mark(app, number));
}

// `sims` has what `list` says of each sim to visit. The run has one `share` of all the actions.
static void let_loose(Desktop *desktop, const GPtrArray *sims, double share) {
    const char *wish = g_getenv("KERNELSCOPE_MONKEY");
    char *rest = NULL;
    const double actions = share * (wish ? (double)g_ascii_strtoull(wish, &rest, 10) : SHORT_RUN);
    g_autoptr(GRand) rng =
        g_rand_new_with_seed(rest && *rest ? (guint32)g_ascii_strtoull(rest + 1, NULL, 10) : 1);
    g_autoptr(GString) batch = g_string_new(NULL);
    Monkey monkey = {rng, wish != NULL, window_id(desktop), .batch = batch};
    for (unsigned number = 0; number * BATCH < actions; number++) {
        monkey.sim = sims->pdata[number / 2 % sims->len];
        g_autofree char *command = g_strconcat("sim ", text_at(monkey.sim, "name"), NULL);
        type_command(&monkey, command);
        for (int i = 0; i < BATCH; i++)
            act(&monkey);
        play_batch(desktop, &monkey, number);
        if (wish && number % 20 == 0)
            fprintf(stderr, "%u actions\n", (number + 1) * BATCH);
    }
    xdotool(desktop, "key ctrl+q");
    const Process *app = process_wait(window_process(desktop));
    if (wish)
        fputs(app->err, stderr);
    static const char *const alarms[] = {"Sanitizer", "runtime error", "CRITICAL", "failed on"};
    for (size_t i = 0; i < G_N_ELEMENTS(alarms); i++)
        if (strstr(app->err, alarms[i]))
            fail_msg("%s", strstr(app->err, alarms[i]));
    assert_status(app, DONE); // Not even a comparison may have found a fault.
}

static GPtrArray *describe_all(const char *arguments, const char *section) {
    g_autoptr(Process) list = kernelscope("", "list %s --json", arguments);
    GPtrArray *sims = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    for (size_t i = 0; i < json_array_size(json_at(list, section)); i++)
        g_ptr_array_add(sims, kernelscope("", "list %s --json",
                                          name_in(json_array_get(json_at(list, section), i))));
    return sims;
}

static void the_sims_outlast_a_monkey(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_autoptr(GPtrArray) sims = describe_all("", "sims");
    window_open(desktop, "", "");
    let_loose(desktop, sims, 0.6);
}

static void the_lessons_outlast_a_monkey(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(count_devices("", "id", "simt") > 0, "clang or NVRTC");
    g_autoptr(GPtrArray) lessons = describe_all("lessons", "lessons");
    window_start(desktop, "", "reduce");
    let_loose(desktop, lessons, 0.3);
}

static void a_puzzle_outlasts_a_monkey(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("clang"), "clang");
    file_write("mine.cu", "//: puzzle reverse\n__global__ void reverse(float *data, int n) {\n"
                          "    if (threadIdx.x < n - 1) data[threadIdx.x] = data[n - 1];\n}\n");
    g_autoptr(GPtrArray) puzzle = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    g_ptr_array_add(puzzle, kernelscope("", "list mine.cu --json"));
    window_start(desktop, "", "mine.cu");
    let_loose(desktop, puzzle, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {WINDOW_TEST(the_sims_outlast_a_monkey),
                                       WINDOW_TEST(the_lessons_outlast_a_monkey),
                                       WINDOW_TEST(a_puzzle_outlasts_a_monkey)};
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
