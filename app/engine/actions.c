#include "engine/actions.h"

#include "base/system.h"
#include "engine/checkpoint.h"
#include "io/file.h"
#include "show/guide.h"

bool controls_say(const Controls *controls, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    controls->tell(controls->listener, false, text);
    return true;
}

static bool adjust(Scene *scene, const char *name, double presses, const KsRung *running,
                   GError **error) {
    const int setting = setting_find(scene->sim, name, error);
    if (setting >= 0 && presses != 0)
        scene_adjust(scene, (size_t)setting, CLAMP(presses, -1e6, 1e6), running);
    return setting >= 0;
}

// What else points into the input, such as the box's frame, means nothing without the box.
static void reset(Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    const bool is_box = setting < sim->params_count && sim->params[setting].kind == KS_PARAM_BOX;
    scene_reset(scene, setting);
    for (size_t i = 0; is_box && i < sim->params_count; i++)
        if (sim->params[i].of_input && sim->params[i].kind != KS_PARAM_BOX)
            scene_reset(scene, i);
}

// Carries out the commands that only edit the scene, and ignores the others.
static bool edit(Scene *scene, const Command *command, const KsRung *running, GError **error) {
    const char *argument = command->argument;
    const int direction = command_direction(command);
    g_auto(GStrv) words = split_words(argument);
    double presses = 0;
    int setting = 0;
    switch (command->id) {
    case COMMAND_SET:
        return scene_assign_from(scene, argument, command->folder, error);
    case COMMAND_PRESET:
        return scene_use_preset(scene, argument, error);
    case COMMAND_SEED:
        return parse_count(argument, "seed", UINT64_MAX, &scene->seed, error);
    case COMMAND_SLOWER:
    case COMMAND_FASTER:
        return adjust(scene, "speed", command->id == COMMAND_FASTER ? 1 : -1, running, error);
    case COMMAND_VIEW:
        return setting_find(scene->sim, "view", NULL) < 0
                   ? refusal(error, "%s has only one view", scene->sim->name)
                   : adjust(scene, "view", direction, running, error);
    case COMMAND_KERNEL:
        return direction != 0 ? adjust(scene, "kernel", direction, running, error)
                              : scene_set(scene, "kernel", argument, error);
    case COMMAND_ADJUST:
        return parse_real(words[1], "adjust", &presses, error) &&
               adjust(scene, words[0], presses, running, error);
    case COMMAND_DEFAULT:
        setting = setting_find(scene->sim, argument, error);
        if (setting >= 0)
            reset(scene, (size_t)setting);
        return setting >= 0;
    default:
        return true;
    }
}

static char *describe_change(const Scene *from, const Scene *to) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < setting_count(to->sim); i++)
        if (!g_str_equal(setting_text(from, i).text, setting_text(to, i).text) ||
            setting_file(from, i) != setting_file(to, i))
            g_string_append_printf(text, "%s%s = %s", text->len > 0 ? ", " : "",
                                   setting_name(to->sim, i), setting_shown(to, i).text);
    if (from->seed != to->seed)
        g_string_append_printf(text, "seed = %" G_GUINT64_FORMAT, to->seed);
    return g_string_free(text, FALSE);
}

static bool change_scene(Controls *controls, const Command *command, GError **error) {
    Engine *engine = controls->engine;
    g_autoptr(Scene) before = scene_copy(engine->scene);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    const bool is_preset = command->id == COMMAND_PRESET;
    const bool keeps_its_place = scene->sim->plays_video && !scene->sim->first_frame;
    if (!edit(scene, command, engine->rung, error))
        return false;
    if (scene_picks_another_input(before, scene)) { // Only places that this command gives are kept.
        scene_forget_places(scene);
        if (command->id == COMMAND_SET)
            scene_assign_from(scene, command->argument, command->folder, NULL);
    }
    if (scene_needs_restart(before, scene))
        controls_say(controls, "Starting…");
    if (!engine_change(engine, scene, is_preset && !keeps_its_place, error))
        return false;
    if (is_preset)
        return controls_say(controls, "%s", preset_find(scene->sim, command->argument, NULL)->help);
    if (scene->rung && scene->rung != before->rung) {
        const DeviceInfo *device = engine_device(engine);
        const KsRung *running = engine_rung_on(engine, device, scene);
        if (!rung_can_do(scene->rung, scene))
            return controls_say(controls, "%s runs in place of %s: %s", running->name,
                                scene->rung->name, scene->rung->help);
        if (running != scene->rung)
            return controls_say(
                controls, "%s cannot run %s, so %s runs",
                (rung_runs_on(scene->rung, device) ? engine->watcher->partner : device)->id,
                scene->rung->name, running->name);
        return controls_say(controls, "Kernel %s: %s", scene->rung->name, scene->rung->help);
    }
    g_autofree char *change = describe_change(before, engine->scene);
    return controls_say(controls, "%s", *change ? change : "No change");
}

static bool move_to(Controls *controls, const DeviceInfo *device, GError **error) {
    const double start = now();
    controls_say(controls, "Moving to %s…", device->id);
    if (!engine_move(controls->engine, device, error)) {
        g_prefix_error(error, "cannot move to %s: ", device->id);
        return false;
    }
    controls->switch_seconds = now() - start;
    if (catalog_setup(controls->engine->catalog)->wants_compiler &&
        !(device->offers & KS_NEEDS_COMPILER)) {
        controls->tell(controls->listener, true, CPU_HAS_NO_COMPILER);
        return true;
    }
    return controls_say(controls, "Now on %s: %s", device->id, device->name);
}

// Goes round the devices, or with `other_backend` those of other backends, until one takes the sim.
static bool move_along(Controls *controls, int direction, bool other_backend, GError **error) {
    const DeviceInfo from = *engine_device(controls->engine);
    g_autoptr(GPtrArray) all = catalog_all(controls->engine->catalog);
    unsigned here = 0;
    while (!g_str_equal(((const DeviceInfo *)all->pdata[here])->id, from.id))
        here++;
    g_autoptr(GError) why = NULL;
    for (unsigned i = 1; i < all->len; i++) {
        const DeviceInfo *device =
            all->pdata[(here + (direction > 0 ? i : all->len - i)) % all->len];
        if (other_backend && device->backend == from.backend)
            continue;
        g_clear_error(&why);
        if (move_to(controls, device, &why))
            return true;
        if (i + 1 < all->len)
            controls->tell(controls->listener, true, why->message);
    }
    if (why)
        return failure(error, "%s", why->message);
    return failure(error, "there is no other %s; 'kernelscope devices' says what to install",
                   other_backend ? "backend" : "device");
}

static bool change_device(Controls *controls, const Command *command, GError **error) {
    const int direction = command_direction(command);
    if (direction != 0)
        return move_along(controls, direction, command->id == COMMAND_BACKEND, error);
    const DeviceInfo *device = catalog_find(controls->engine->catalog, command->argument, error);
    return device && move_to(controls, device, error);
}

static bool use_tool(Controls *controls, const Command *command) {
    KsStroke *stroke = &controls->stroke;
    const double *numbers = command->numbers;
    if (command->id == COMMAND_PRESS) {
        *stroke = (KsStroke){.to_x = numbers[0],
                             .to_y = numbers[1],
                             .radius = fabs(numbers[2]),
                             .shifted = numbers[3] != 0,
                             .origin = {numbers[0], numbers[1]}};
    } else if (stroke->ends) { // The tool is not down.
        return true;
    }
    stroke->begins = command->id == COMMAND_PRESS;
    stroke->ends = command->id == COMMAND_RELEASE;
    stroke->from_x = stroke->to_x;
    stroke->from_y = stroke->to_y;
    if (command->id == COMMAND_DRAG) {
        stroke->to_x = numbers[0];
        stroke->to_y = numbers[1];
    }
    g_array_append_val(controls->waiting_strokes, *stroke);
    return true;
}

static bool open_input(Controls *controls, const Command *command, GError **error) {
    Engine *engine = controls->engine;
    g_autofree char *path = path_from(command->folder, command->argument);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    controls_say(controls, "Opening…");
    return check_not_pipe(path, error) && scene_open_input(scene, path, error) &&
           engine_change(engine, scene, true, error) &&
           controls_say(controls, "Opened %s", scene->input->name);
}

// A paused video takes one step, to show where it has gone.
static bool go_to(Controls *controls, const Command *command, GError **error) {
    const double usual_skip_seconds = 2;
    Player *player = controls->engine->player;
    const VideoPlace heading = player_heading(player);
    const double number = command->number_count > 0
                              ? CLAMP(command->numbers[0], -INT32_MAX, INT32_MAX)
                              : usual_skip_seconds;
    const double time = isnan(heading.time) ? player->shown->place.time : heading.time;
    const int64_t frame = heading.frame < 0 ? player->shown->place.frame : heading.frame;
    VideoPlace place = {-1, NAN};
    if (command->id == COMMAND_FRAME || command->id == COMMAND_BACK)
        place.frame = MAX(0, command->id == COMMAND_BACK ? frame - 1 : (int64_t)number);
    else
        place.time = fmax(0, command->id == COMMAND_SEEK    ? number
                             : command->id == COMMAND_LATER ? time + number
                                                            : time - number);
    const VideoFrame *shown = player->shown;
    if (command->id == COMMAND_LATER && number > 0 && !player->is_seeking &&
        place.time < shown->place.time + shown->duration) // As in a recording of slides.
        place = (VideoPlace){shown->place.frame + 1, NAN};
    if (!player_seek(player, place, error))
        return false;
    controls->paused |= command->id == COMMAND_BACK;
    controls->single_steps = controls->paused;
    const double duration = player->input->video.duration;
    if (duration > 0 && place.time >= duration)
        return controls_say(controls, "To the end");
    return place.frame >= 0 ? controls_say(controls, "Frame %" G_GINT64_FORMAT, place.frame)
                            : controls_say(controls, "To %s", format_clock(place.time).text);
}

// A video's first step takes the frame that already shows, so it would seem to do nothing.
static unsigned steps_to_move_on(const Controls *controls) {
    const Player *player = controls->engine->player;
    return player && !player->is_taken && !player->is_seeking && controls->single_steps == 0 ? 2
                                                                                             : 1;
}

static bool check_suits_sim(const KsSim *sim, const Command *command, GError **error) {
    if (command->id == COMMAND_OPEN && !takes_input(sim) && !command_leaves_scene(command))
        return refusal(error, "%s takes no input, so it cannot open '%s'", sim->name,
                       command->argument);
    return !command_table[command->id].needs_video || sim->plays_video ||
           refusal(error, "%s plays no video", sim->name);
}

bool action_check_save(const char *path, GError **error) {
    if (has_extension(path, ".ini"))
        return scene_file_check_path(path, error);
    return has_extension(path, ".npz")
               ? check_plain_file(path, error) && check_writable(path, error)
               : refusal(error, "the name '%s' must end with .npz, or for a scene with .ini", path);
}

bool action_save(Engine *engine, const Framing *framing, const char *path, GError **error) {
    if (has_extension(path, ".ini"))
        return scene_file_save(engine, framing, path, NULL, error);
    return (has_extension(path, ".npz") || action_check_save(path, error)) &&
           checkpoint_save(engine, path, error);
}

// Without a name it saves both, under the first number that neither has.
static bool save(Controls *controls, const char *wanted, GError **error) {
    Engine *engine = controls->engine;
    if (*wanted)
        return action_save(engine, &controls->framing, wanted, error) &&
               controls_say(controls, "Saved %s", wanted);
    for (unsigned number = 1;; number++) {
        g_autofree char *scene = g_strdup_printf("%s-%u.ini", engine->scene->sim->name, number);
        g_autofree char *state = g_strdup_printf("%s-%u.npz", engine->scene->sim->name, number);
        if (!g_file_test(scene, G_FILE_TEST_EXISTS) && !g_file_test(state, G_FILE_TEST_EXISTS))
            return checkpoint_save(engine, state, error) &&
                   scene_file_save(engine, &controls->framing, scene, state, error) &&
                   controls_say(controls, "Saved %s, and its state in %s", scene, state);
    }
}

Controls controls_new(Engine *engine, Tell *tell, void *listener) {
    return (Controls){.engine = engine,
                      .stroke.ends = true,
                      .waiting_strokes = g_array_new(FALSE, FALSE, sizeof(KsStroke)),
                      .waiting_saves = g_ptr_array_new_with_free_func(g_free),
                      .tell = tell,
                      .listener = listener};
}

void controls_clear(Controls *controls) {
    g_array_unref(controls->waiting_strokes);
    g_ptr_array_unref(controls->waiting_saves);
}

bool action_catch_up(Controls *controls, GError **error) {
    GArray *strokes = controls->waiting_strokes;
    GPtrArray *saves = controls->waiting_saves;
    if (engine_is_mid_step(controls->engine))
        return true;
    bool ok = strokes->len == 0 ||
              engine_drag(controls->engine, (KsStroke *)strokes->data, strokes->len, error);
    for (unsigned i = 0; ok && i < saves->len; i++)
        ok = save(controls, saves->pdata[i], error);
    g_array_set_size(strokes, 0);
    g_ptr_array_set_size(saves, 0);
    return ok;
}

bool action_perform(Controls *controls, const Command *command, GError **error) {
    Engine *engine = controls->engine;
    if (!check_suits_sim(engine->scene->sim, command, error))
        return false;
    if (command_table[command->id].needs_video)
        return go_to(controls, command, error);
    switch (command->id) {
    case COMMAND_PAUSE:
        controls->paused = !controls->paused;
        controls->single_steps = 0;
        return controls_say(controls, controls->paused ? "Paused" : "Running");
    case COMMAND_STEP:
        if (engine->finished && engine_has_ended(engine))
            return controls_say(controls, "It has finished; R starts it again");
        controls->paused = true;
        controls->single_steps += steps_to_move_on(controls);
        return controls_say(controls, "One %s", engine->scene->sim->step_name);
    case COMMAND_RESTART:
        return engine_change(engine, engine->scene, true, error) &&
               controls_say(controls, "Restarted");
    case COMMAND_BACKEND:
    case COMMAND_DEVICE:
        return change_device(controls, command, error);
    case COMMAND_PRESS:
    case COMMAND_DRAG:
    case COMMAND_RELEASE:
        return use_tool(controls, command);
    case COMMAND_OPEN:
        return open_input(controls, command, error);
    case COMMAND_SAVE:
        g_ptr_array_add(controls->waiting_saves, g_strdup(command->argument));
        return controls_say(controls, "Saving…");
    case COMMAND_QUIT:
        controls->quit = true;
        return true;
    default:
        return change_scene(controls, command, error);
    }
}

bool action_check(const Scene *scene, const Command *command, bool columns_are_fixed,
                  GError **error) {
    const char *argument = command->argument;
    size_t unused = 0;
    if (!check_suits_sim(scene->sim, command, error))
        return false;
    if (command_direction(command) == 0) {
        if (command->id == COMMAND_DEVICE)
            return device_id_parse(argument, &unused, &unused, error);
        if (command->id == COMMAND_SELECT)
            return setting_find(scene->sim, argument, error) >= 0;
    }
    if (command->id == COMMAND_ADVANCE)
        return guide_set_advance(NULL, argument, error);
    g_autoptr(Scene) trial = scene_copy(scene);
    return edit(trial, command, scene->sim->rungs, error) &&
           (!columns_are_fixed || scene_check_same_columns(scene, trial, error));
}
