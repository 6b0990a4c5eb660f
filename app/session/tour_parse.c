#include "session/tour_parse.h"

#include <string.h>

#include "io/file.h"
#include "user/sketch.h"

typedef enum { SECTION_HEADER, SECTION_STOP, SECTION_PARAMS, SECTION_VIEW } Section;
static const char *const sections[] = {"kernelscope", "stop", "params", "view"};

// clang-format off
enum { KEY_SIM, KEY_PRESET, KEY_SEED, KEY_INPUT, KEY_CHECKPOINT, KEY_CAPTION, KEY_COMMAND, KEY_AT,
       KEY_AFTER, KEY_DEVICE, KEY_SECONDS, KEY_FORMAT, KEY_TITLE, KEY_HELP, KEY_KERNELS,
       KEY_DEFINE };
static const char *const keys[] = {"sim", "preset", "seed", "input", "checkpoint", "caption",
    "command", "at", "after", "device", "seconds", "format", "title", "help", "kernels", "define"};

// The first CAMERA_NUMBERS keys are the arguments of the `camera` command. Each of the others is a
// command itself.
static const char *const view_keys[] = {"x", "y", "zoom", "yaw", "pitch",
    "panel", "theme", "font", "timing", "inspect"};
enum { CAMERA_NUMBERS = 5 };
// clang-format on

typedef struct {
    Tour *tour;
    const CommandTable *commands;
    Section section;
    double seconds; // From [kernelscope]: the default for each stop.
    double camera[CAMERA_NUMBERS];
    unsigned camera_line; // The last line of this stop that gave a camera key, or 0.
} Parser;

static Stop *last_stop(const Parser *parser) {
    return &g_array_index(parser->tour->stops, Stop, parser->tour->stops->len - 1);
}

static void timed_command_clear(void *timed) {
    command_free(((TimedCommand *)timed)->command);
}

static void begin_stop(Parser *parser, unsigned line) {
    const Stop stop = {line,
                       .params = g_ptr_array_new(),
                       .views = g_ptr_array_new(),
                       .commands = g_array_new(FALSE, FALSE, sizeof(TimedCommand)),
                       .caption = g_string_new(NULL),
                       .seconds = parser->seconds};
    const double home[CAMERA_NUMBERS] = {0.5, 0.5, 1};
    g_array_set_clear_func(stop.commands, timed_command_clear);
    g_array_append_val(parser->tour->stops, stop);
    memcpy(parser->camera, home, sizeof home);
    parser->camera_line = 0;
}

// Puts the `camera` command first, so that the stop's other commands start from that view.
static void end_stop(const Parser *parser) {
    Stop *stop = last_stop(parser);
    if (parser->camera_line == 0 && !stop_starts_sim(stop))
        return;
    const TimedCommand timed = {parser->camera_line,
                                .command = command_with_numbers(parser->commands, "camera",
                                                                parser->camera, CAMERA_NUMBERS)};
    g_array_prepend_val(stop->commands, timed);
}

static bool section_starts_sim(const GArray *items, unsigned heading) {
    for (unsigned i = heading + 1; i < items->len && g_array_index(items, IniItem, i).value; i++)
        if (names_match(g_array_index(items, IniItem, i).name, keys[KEY_SIM]) ||
            names_match(g_array_index(items, IniItem, i).name, keys[KEY_CHECKPOINT]))
            return true;
    return false;
}

// The keys above the first [stop] heading belong to that stop, unless they form a stop of their
// own. A heading may end with a number or a name, which is ignored.
static bool parse_heading(Parser *parser, unsigned index, GError **error) {
    Tour *tour = parser->tour;
    const IniItem *item = &g_array_index(tour->items, IniItem, index);
    g_autofree char *name = g_strndup(item->name, strcspn(item->name, " \t:.0123456789"));
    const char *canonical = names_match(name, "scene") || names_match(name, "tour") ? "kernelscope"
                            : names_match(name, "parameters")                       ? "params"
                            : names_match(name, "camera")                           ? "view"
                                                                                    : name;
    const int section =
        names_find(NAMES(sections, G_N_ELEMENTS(sections)), canonical, "section", error);
    if (section < 0)
        return false;
    parser->section = (Section)section;
    if (section == SECTION_HEADER && !tour->is_scene)
        return refusal(error, "[%s] belongs above the first [stop]", item->name);
    if (section != SECTION_STOP)
        return true;
    const Stop *last = last_stop(parser);
    const bool extends_first_stop =
        tour->is_scene && last->caption->len == 0 &&
        !(stop_starts_sim(last) && section_starts_sim(tour->items, index));
    tour->is_scene = false;
    if (extends_first_stop) {
        last_stop(parser)->line = item->line;
        return true;
    }
    end_stop(parser);
    begin_stop(parser, item->line);
    return tour->stops->len <= MAX_STOPS ||
           refusal(error, "a tour may have up to %d stops", MAX_STOPS);
}

static bool add_command(const Parser *parser, TimedCommand timed, const char *text,
                        GError **error) {
    GArray *commands = last_stop(parser)->commands;
    g_autoptr(Command) command = command_parse(parser->commands, text, error);
    if (!command)
        return false;
    const CommandInfo *info = command->info;
    if (info->writes)
        return refusal(error, "'%s' writes a file, which a scene or a tour may not do", info->name);
    if (info->leaves_scene)
        return refusal(error, "'%s' would leave this stop; begin another with [stop]", info->name);
    if (commands->len == MAX_STOP_COMMANDS)
        return refusal(error, "a stop may have up to %d commands", MAX_STOP_COMMANDS);
    command->folder = parser->tour->folder;
    parser->tour->looks_back |= info->looks_back;
    timed.command = g_steal_pointer(&command);
    g_array_append_val(commands, timed);
    return true;
}

static bool parse_timed(const Parser *parser, const IniItem *item, int key, GError **error) {
    g_auto(GStrv) sides = g_strsplit(item->bare, ":", 2);
    TimedCommand timed = {item->line};
    if (g_strv_length(sides) != 2)
        return refusal(error, "this is written '%s = %s: COMMAND'", keys[key],
                       key == KEY_AT ? "STEPS" : "SECONDS");
    g_strstrip(sides[0]);
    return (key == KEY_AT ? parse_count(sides[0], "the step", INT64_MAX, &timed.steps, error)
                          : parse_non_negative(sides[0], "the time", &timed.seconds, error)) &&
           add_command(parser, timed, sides[1], error);
}

static bool parse_as_command(const Parser *parser, const char *name, const IniItem *item,
                             GError **error) {
    static const char *const switches[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    const bool is_switch = names_match(name, "panel") || names_match(name, "timing");
    const int found =
        is_switch ? names_find(NAMES(switches, G_N_ELEMENTS(switches)), item->bare, "", NULL) : -1;
    if (is_switch && found < 0)
        return refusal(error, "%s is on or off, not '%s'", name, item->bare);
    g_autofree char *text =
        g_strconcat(name, " ", is_switch ? switches[found % 2] : item->bare, NULL);
    return add_command(parser, (TimedCommand){item->line}, text, error);
}

static bool parse_view(Parser *parser, const IniItem *item, GError **error) {
    const int key =
        names_find(NAMES(view_keys, G_N_ELEMENTS(view_keys)), item->name, "view setting", error);
    if (key < 0)
        return false;
    if (*item->bare == '\0')
        return refusal(error, "%s has no value", view_keys[key]);
    g_ptr_array_add(last_stop(parser)->views, (IniItem *)item);
    if (key >= CAMERA_NUMBERS)
        return parse_as_command(parser, view_keys[key], item, error);
    parser->camera_line = item->line;
    return parse_real(item->bare, view_keys[key], &parser->camera[key], error);
}

static bool refuse_twice(const IniItem *item, const IniItem *earlier, GError **error) {
    return refusal(error, "%s was given on line %u already", item->name, earlier->line);
}

static bool set_once(const IniItem **slot, const IniItem *item, GError **error) {
    if (*slot)
        return refuse_twice(item, *slot, error);
    *slot = *item->bare ? item : NULL;
    return true;
}

static bool parse_param(const Parser *parser, const IniItem *item, GError **error) {
    enum { MAX_PARAMS = 256 };
    GPtrArray *params = last_stop(parser)->params;
    for (unsigned i = 0; i < params->len; i++)
        if (names_match(((const IniItem *)params->pdata[i])->name, item->name))
            return refuse_twice(item, params->pdata[i], error);
    g_ptr_array_add(params, (IniItem *)item);
    return params->len <= MAX_PARAMS || refusal(error, "no sim has so many parameters");
}

static bool parse_code_path(Tour *tour, char **path, const IniItem *item, GError **error) {
    g_autofree char *earlier = *path;
    *path = path_from(tour->folder, item->bare);
    tour->code_line = tour->code_line > 0 ? tour->code_line : item->line;
    return !earlier || g_str_equal(earlier, *path) ||
           refusal(error,
                   "'%s' is in use already; a tour may have one plug-in, and one folder of kernels",
                   earlier);
}

static bool parse_user_sim(Tour *tour, Stop *stop, const IniItem *item, GError **error) {
    stop->code_path = path_from(tour->folder, item->bare);
    if (tour->user_sim_path && is_sketch_path(item->bare))
        return true;
    if (tour->user_sim_path && is_sketch_path(tour->user_sim_path))
        g_clear_pointer(&tour->user_sim_path, g_free);
    return parse_code_path(tour, &tour->user_sim_path, item, error);
}

static bool parse_define(Tour *tour, const IniItem *item, GError **error) {
    enum { MAX_DEFINES = 64 };
    const unsigned count = tour->defines ? g_strv_length(tour->defines) : 0;
    tour->defines = g_renew(char *, tour->defines, count + 2);
    tour->defines[count] = g_strdup(item->bare);
    tour->defines[count + 1] = NULL;
    tour->code_line = tour->code_line > 0 ? tour->code_line : item->line;
    return count < MAX_DEFINES || refusal(error, "there may be up to %d of these", MAX_DEFINES);
}

static bool parse_format(const IniItem *item, GError **error) {
    uint64_t format = 0;
    return parse_count(item->bare, "format", G_MAXINT, &format, error) &&
           (format == TOUR_FORMAT ||
            refusal(error,
                    "it has format %d, and this version reads format %d; use a newer Kernelscope",
                    (int)format, TOUR_FORMAT));
}

static bool parse_caption(Stop *stop, const IniItem *item, GError **error) {
    g_string_append_printf(stop->caption, "%s%s", stop->caption->len > 0 ? "\n" : "", item->value);
    return caption_check(stop->caption->str, error);
}

static bool parse_seconds(Parser *parser, const IniItem *item, GError **error) {
    Stop *stop = last_stop(parser);
    if (!parse_non_negative(item->bare, "seconds", &stop->seconds, error))
        return false;
    parser->seconds = parser->section == SECTION_HEADER ? stop->seconds : parser->seconds;
    return true;
}

static bool parse_key(Parser *parser, const IniItem *item, GError **error) {
    Tour *tour = parser->tour;
    Stop *stop = last_stop(parser);
    const IniItem **singles[] = {&stop->sim, &stop->preset, &stop->seed, &stop->input,
                                 &stop->checkpoint};
    const Names known = NAMES(keys, G_N_ELEMENTS(keys));
    const int key = names_find(known, item->name, "key", NULL);
    g_autofree char *valid = key < 0 ? names_join(known) : NULL;
    switch (key) {
    case -1:
        return refusal(error,
                       "'%s' is no key here; a parameter goes below [params], and the keys are %s",
                       item->name, valid);
    case KEY_CAPTION:
        return parse_caption(stop, item, error);
    case KEY_COMMAND:
        return add_command(parser, (TimedCommand){item->line}, item->bare, error);
    case KEY_DEVICE:
        return parse_as_command(parser, keys[key], item, error);
    case KEY_AT:
    case KEY_AFTER:
        return parse_timed(parser, item, key, error);
    case KEY_SECONDS:
        return parse_seconds(parser, item, error);
    case KEY_FORMAT:
        return parse_format(item, error);
    case KEY_TITLE:
    case KEY_HELP:
        *(key == KEY_TITLE ? &tour->title : &tour->help) = item->value;
        return true;
    case KEY_KERNELS:
        return parse_code_path(tour, &tour->kernels, item, error);
    case KEY_DEFINE:
        return parse_define(tour, item, error);
    default:
        return set_once(singles[key], item, error) &&
               (key != KEY_SIM || !stop_uses_user_sim(stop) ||
                parse_user_sim(tour, stop, item, error));
    }
}

// Returns the section that an item counts as being in. People add a caption or a command at the end
// of a stop, whatever heading is above it, so such keys go to the stop. The exception is [params]
// of a sketch or plug-in, which may have a parameter of any name.
static Section section_of(const Parser *parser, const IniItem *item) {
    const int key = names_find(NAMES(keys, G_N_ELEMENTS(keys)), item->name, "", NULL);
    const bool may_be_param =
        parser->section == SECTION_PARAMS && stop_uses_user_sim(last_stop(parser));
    return key >= KEY_CAPTION && key <= KEY_SECONDS && !may_be_param &&
                   parser->section != SECTION_HEADER
               ? SECTION_STOP
               : parser->section;
}

static bool parse_items(Tour *tour, const CommandTable *commands, GError **error) {
    Parser parser = {tour, commands};
    tour->is_scene = true;
    begin_stop(&parser, tour->items->len > 0 ? g_array_index(tour->items, IniItem, 0).line : 1);
    for (unsigned i = 0; i < tour->items->len; i++) {
        const IniItem *item = &g_array_index(tour->items, IniItem, i);
        const Section section = section_of(&parser, item);
        const bool ok = !item->value                ? parse_heading(&parser, i, error)
                        : section == SECTION_PARAMS ? parse_param(&parser, item, error)
                        : section == SECTION_VIEW   ? parse_view(&parser, item, error)
                                                    : parse_key(&parser, item, error);
        if (!ok)
            return tour_prefix_error(tour, item->line, error);
    }
    end_stop(&parser);
    if (stop_starts_sim(tour_stop(tour, 0)))
        return true;
    (void)refusal(error, "%s names no sim; add a line such as 'sim = ising'",
                  tour->is_scene ? "the scene" : "the first stop");
    return tour_prefix_error(tour, tour_stop(tour, 0)->line, error);
}

Tour *tour_parse(const CommandTable *commands, GBytes *bytes, const char *name, GError **error) {
    g_autoptr(Tour) tour = tour_new(name);
    tour->items = ini_read(bytes, error);
    if (!tour->items)
        g_prefix_error(error, "%s, ", name);
    return tour->items && parse_items(tour, commands, error) ? g_steal_pointer(&tour) : NULL;
}
