#include "session/sim_commands.h"

#include "base/system.h"
#include "core/device_placement.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "io/file.h"
#include "session/save.h"
#include "session/scene_edits.h"

static const double default_skip_seconds = 2;

// Pausing and restarting.

static bool toggle_pause(G_GNUC_UNUSED const Command *command, void *target,
                         G_GNUC_UNUSED GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    controls->paused = !controls->paused;
    controls->single_steps = 0;
    return controls_say(controls, controls->paused ? "Paused" : "Running");
}

// A video's first step uses the frame that is already shown, so alone it would seem to do nothing.
static unsigned steps_for_single_step(const Controls *controls) {
    const Player *player = engine_player(controls->engine);
    return player && !player->is_taken && !player->is_seeking && controls->single_steps == 0 ? 2
                                                                                             : 1;
}

static bool single_step(G_GNUC_UNUSED const Command *command, void *target,
                        G_GNUC_UNUSED GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    const Engine *engine = controls->engine;
    if (engine_has_finished(engine) && engine_has_ended(engine))
        return controls_say(controls, "It has finished; R starts it again");
    controls->paused = true;
    controls->single_steps += steps_for_single_step(controls);
    return controls_say(controls, "One %s", engine_sim(engine)->step_name);
}

static bool restart(G_GNUC_UNUSED const Command *command, void *target, GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    return engine_change(controls->engine, engine_scene(controls->engine), true, error) &&
           controls_say(controls, "Restarted");
}

static bool quit(G_GNUC_UNUSED const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    ((SimTarget *)target)->controls->quit = true;
    return true;
}

// Settings.

static bool check_edit(const Command *command, const CommandContext *context, GError **error) {
    if (!context->scene)
        return true;
    g_autoptr(Scene) edited = scene_copy(context->scene);
    return command->info->edit(command, edited, edited->sim->rungs, error) &&
           (!context->columns_are_fixed || scene_check_same_columns(context->scene, edited, error));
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

static bool apply_edit(const Command *command, void *target, GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    Engine *engine = controls->engine;
    g_autoptr(Scene) before = scene_copy(engine_scene(engine));
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    const bool is_preset = command_is(command, "preset");
    const bool keeps_video_position = scene->input_kind->is_streamed && !scene->sim->first_frame;
    if (!command->info->edit(command, scene, engine_rung(engine), error))
        return false;
    // Parameters that point into the old input are reset, except those that this command sets.
    if (scene_picks_another_input(before, scene)) {
        scene_reset_input_params(scene);
        if (command_is(command, "set"))
            scene_assign_from(scene, command->argument, command->folder, NULL);
    }
    if (scene_needs_restart(before, scene))
        controls_say(controls, "Starting…");
    if (!engine_change(engine, scene, is_preset && !keeps_video_position, error))
        return false;
    if (is_preset)
        return controls_say(controls, "%s", preset_find(scene->sim, command->argument, NULL)->help);
    if (scene->rung && scene->rung != before->rung) {
        const DeviceInfo *device = engine_device(engine);
        const KsRung *running = placement_rung(engine_context(engine), device, scene);
        if (!rung_can_do(scene->rung, scene))
            return controls_say(controls, "%s runs in place of %s: %s", running->name,
                                scene->rung->name, scene->rung->help);
        if (running != scene->rung)
            return controls_say(controls, "%s cannot run %s, so %s runs",
                                (rung_runs_on(scene->rung, device)
                                     ? placement_reference_device(engine_context(engine))
                                     : device)
                                    ->id,
                                scene->rung->name, running->name);
        return controls_say(controls, "Kernel %s%s%s", scene->rung->name,
                            *scene->rung->help ? ": " : "", scene->rung->help);
    }
    g_autofree char *change = describe_change(before, engine_scene(engine));
    return controls_say(controls, "%s", *change ? change : "No change");
}

// Devices.

static bool move_to(SimTarget *target, const DeviceInfo *device, GError **error) {
    Controls *controls = target->controls;
    const double start = now();
    controls_say(controls, "Moving to %s…", device->id);
    if (!engine_move(controls->engine, device, error)) {
        g_prefix_error(error, "cannot move to %s: ", device->id);
        return false;
    }
    target->switch_seconds = now() - start;
    if (registry_setup(engine_context(controls->engine)->registry)->wants_compiler &&
        !(device->capabilities & KS_NEEDS_COMPILER)) {
        controls_warn(controls, CPU_HAS_NO_COMPILER);
        return true;
    }
    return controls_say(controls, "Now on %s: %s", device->id, device->name);
}

// Tries the devices in turn, or with `other_backend` those of other backends, until the sim has
// moved to one.
static bool cycle_device(SimTarget *target, int direction, bool other_backend, GError **error) {
    Controls *controls = target->controls;
    const DeviceInfo from = *engine_device(controls->engine);
    DeviceRegistry *registry = engine_context(controls->engine)->registry;
    g_autoptr(GPtrArray) all = registry_all(registry);
    unsigned here = 0;
    while (!g_str_equal(((const DeviceInfo *)all->pdata[here])->id, from.id))
        here++;
    const unsigned needs = engine_sim(controls->engine)->rungs->needs;
    g_autoptr(GError) why = NULL;
    for (unsigned i = 1; i < all->len; i++) {
        const DeviceInfo *device =
            all->pdata[(here + (direction > 0 ? i : all->len - i)) % all->len];
        if ((other_backend && device->backend == from.backend) ||
            registry_passes_by(registry, device, needs))
            continue;
        if (why)
            controls_warn(controls, why->message);
        g_clear_error(&why);
        if (move_to(target, device, &why))
            return true;
    }
    if (why)
        return failure(error, "%s", why->message);
    return failure(error, "there is no other %s; 'kernelscope devices' says what to install",
                   other_backend ? "backend" : "device");
}

static bool change_backend(const Command *command, void *target, GError **error) {
    return cycle_device(target, command_direction(command), true, error);
}

static bool check_device(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                         GError **error) {
    size_t unused = 0;
    return command_direction(command) != 0 ||
           device_id_parse(command->argument, &unused, &unused, error);
}

static bool change_device(const Command *command, void *target, GError **error) {
    if (command_direction(command) != 0)
        return cycle_device(target, command_direction(command), false, error);
    const Engine *engine = ((SimTarget *)target)->controls->engine;
    const DeviceInfo *device =
        registry_find(engine_context(engine)->registry, command->argument, error);
    return device && move_to(target, device, error);
}

// The mouse.

static bool press(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    const double *numbers = command->numbers;
    deferred_press(((SimTarget *)target)->deferred, (KsPoint){numbers[0], numbers[1]},
                   fabs(numbers[2]), numbers[3] != 0);
    return true;
}

static bool drag(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    deferred_drag(((SimTarget *)target)->deferred,
                  (KsPoint){command->numbers[0], command->numbers[1]});
    return true;
}

static bool release(G_GNUC_UNUSED const Command *command, void *target,
                    G_GNUC_UNUSED GError **error) {
    deferred_release(((SimTarget *)target)->deferred);
    return true;
}

// Files.

static bool check_takes_input(const Command *command, const CommandContext *context,
                              GError **error) {
    return !context->scene || context->scene->input_kind->takes_file ||
           refusal(error, "%s takes no input, so it cannot open '%s'", context->scene->sim->name,
                   command->argument);
}

static bool open_input(const Command *command, void *target, GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    Engine *engine = controls->engine;
    g_autofree char *path = path_from(command->folder, command->argument);
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    if (!check_takes_input(command, &(CommandContext){.scene = scene}, error))
        return false;
    controls_say(controls, "Opening…");
    return check_not_pipe(path, error) && scene_open_input(scene, path, error) &&
           engine_change(engine, scene, true, error) &&
           controls_say(controls, "Opened %s", scene->input->name);
}

static bool check_save(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                       GError **error) {
    return *command->argument == '\0' || save_check_path(command->argument, error);
}

static bool save(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    deferred_save(((SimTarget *)target)->deferred, command->argument);
    return controls_say(((SimTarget *)target)->controls, "Saving…");
}

// Video.

static bool check_plays_video(G_GNUC_UNUSED const Command *command, const CommandContext *context,
                              GError **error) {
    return !context->scene || context->scene->input_kind->is_streamed ||
           refusal(error, "%s plays no video", context->scene->sim->name);
}

// A relative seek counts from where any pending seek leads, so that quick key presses add up.
static VideoPosition seek_destination(const Command *command, const Player *player) {
    const VideoFrame *shown = player->shown;
    const VideoPosition heading = player_target_place(player);
    const double number = command->number_count > 0
                              ? CLAMP(command->numbers[0], -INT32_MAX, INT32_MAX)
                              : default_skip_seconds;
    const double time = isnan(heading.time) ? shown->place.time : heading.time;
    const int64_t frame = heading.frame < 0 ? shown->place.frame : heading.frame;
    if (command_is(command, "frame"))
        return (VideoPosition){MAX(0, (int64_t)number), NAN};
    if (command_is(command, "back"))
        return (VideoPosition){MAX(0, frame - 1), NAN};
    if (!command_is(command, "later"))
        return (VideoPosition){-1, fmax(0, command_is(command, "seek") ? number : time - number)};
    // In a recording of slides, one frame may last longer than the skip.
    const bool stays_on_frame = number > 0 && !player->is_seeking &&
                                fmax(0, time + number) < shown->place.time + shown->duration;
    return stays_on_frame ? (VideoPosition){shown->place.frame + 1, NAN}
                          : (VideoPosition){-1, fmax(0, time + number)};
}

// A paused video takes one step, to show the frame that it has moved to.
static bool seek(const Command *command, void *target, GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    if (!check_plays_video(command, &(CommandContext){.scene = engine_scene(controls->engine)},
                           error))
        return false;
    Player *player = engine_player(controls->engine);
    const VideoPosition place = seek_destination(command, player);
    if (!player_seek(player, place, error))
        return false;
    controls->paused |= command->info->pauses;
    controls->single_steps = controls->paused;
    const double duration = player->input->video.duration;
    if (duration > 0 && place.time >= duration)
        return controls_say(controls, "To the end");
    return place.frame >= 0 ? controls_say(controls, "Frame %" G_GINT64_FORMAT, place.frame)
                            : controls_say(controls, "To %s", format_clock(place.time).text);
}

// Recordings.

static bool check_can_go_to(G_GNUC_UNUSED const Command *command, const CommandContext *context,
                            GError **error) {
    return !context->scene || context->scene->sim->independent_steps ||
           refusal(error, "%s is not a recording; Z goes back to an earlier state",
                   context->scene->sim->name);
}

static bool go_to_step(Controls *controls, double step, GError **error) {
    controls->single_steps = 0;
    return engine_go_to(controls->engine, (int64_t)step, error);
}

static bool check_go_to(const Command *command, const CommandContext *context, GError **error) {
    const double step = command->numbers[0];
    const uint32_t count = context->scene ? context->scene->sim->independent_steps : UINT32_MAX;
    return check_can_go_to(command, context, error) &&
           ((step >= 0 && step <= count && step == floor(step)) ||
            refusal(error, "the launches are numbered from 1 to %u", count));
}

static bool go_to(const Command *command, void *target, GError **error) {
    const Scene *scene = engine_scene(((SimTarget *)target)->controls->engine);
    return check_go_to(command, &(CommandContext){.scene = scene}, error) &&
           go_to_step(((SimTarget *)target)->controls, command->numbers[0], error);
}

static bool check_back(const Command *command, const CommandContext *context, GError **error) {
    return check_can_go_to(command, context, NULL) || check_plays_video(command, context, error);
}

static bool back(const Command *command, void *target, GError **error) {
    Controls *controls = ((SimTarget *)target)->controls;
    if (!engine_sim(controls->engine)->independent_steps)
        return seek(command, target, error);
    controls->paused = true;
    return go_to_step(controls, (double)engine_steps(controls->engine) - 1, error);
}

#define EDITS(function) .handler = apply_edit, .check = check_edit, .edit = (function)
#define SEEKS .handler = seek, .check = check_plays_video, .needs_video = true

// clang-format off
static const CommandInfo rows[] = {
    {"pause", "", "pause, or go on", {{"Space"}},
     .handler = toggle_pause, .pauses = true, .resumes = true},
    {"step", "", "pause after one more step", {{"N"}},
     .handler = single_step, .repeats = true, .pauses = true, .resumes = true},
    {"restart", "", "start again from step 0", {{"R"}},
     .handler = restart, .resumes = true, .changes_state = true},
    {"slower", "", "half the speed", {{"Ctrl+Left"}},
     EDITS(edit_slower)},
    {"faster", "", "twice the speed", {{"Ctrl+Right"}},
     EDITS(edit_faster)},
    {"backend", "[next|previous]", "next backend; Shift goes back",
     {{"B", "next"}, {"Shift+B", "previous"}},
     .handler = change_backend, .is_optional = true},
    {"device", "[ID|next|previous]", "next device; Shift goes back",
     {{"D", "next"}, {"Shift+D", "previous"}},
     .handler = change_device, .check = check_device, .is_optional = true},
    {"kernel", "[NAME|next|previous]", "next kernel; Shift goes back",
     {{"K", "next"}, {"Shift+K", "previous"}},
     EDITS(edit_kernel), .changes_state = true},
    {"preset", "NAME|NUMBER", "start a preset",
     {{"1", "1"}, {"2", "2"}, {"3", "3"}, {"4", "4"}, {"5", "5"}, {"6", "6"}, {"7", "7"},
      {"8", "8"}, {"9", "9"}},
     EDITS(edit_preset), .resumes = true, .changes_state = true},
    {"view", "[next|previous]", "next view", {{"V", "next"}, {"Shift+V", "previous"}},
     EDITS(edit_view)},
    {"set", "NAME=VALUE...", "set parameters",
     EDITS(edit_set), .changes_state = true},
    {"adjust", "NAME PRESSES", "move a parameter as an arrow key would",
     EDITS(edit_adjust), .repeats = true, .changes_state = true},
    {"default", "NAME", "give a parameter its default",
     EDITS(edit_default), .changes_state = true},
    {"seed", "N", "use other random numbers from here on",
     EDITS(edit_seed), .changes_state = true},
    {"press", "X Y RADIUS [SHIFTED]", "put the sim's tool down, in its own units",
     .handler = press, .numeric = true, .changes_state = true, .is_stroke = true},
    {"drag", "X Y", "move the sim's tool on",
     .handler = drag, .numeric = true, .is_stroke = true},
    {"release", "", "lift the sim's tool",
     .handler = release},
    {"open", "FILE", "open an input, scene, tour or checkpoint, as dropping it does",
     .handler = open_input, .check = check_takes_input, .changes_state = true},
    {"seek", "SECONDS", "go to a time of the video",
     SEEKS, .numeric = true},
    {"frame", "NUMBER", "go to a frame of the video, counted from 0",
     SEEKS, .numeric = true},
    {"earlier", "[SECONDS]", "skip back in the video", {{"Ctrl+Shift+Left"}},
     SEEKS, .numeric = true, .repeats = true},
    {"later", "[SECONDS]", "skip on in the video", {{"Ctrl+Shift+Right"}},
     SEEKS, .numeric = true, .repeats = true},
    {"back", "", "pause on the frame or the launch before", {{"Ctrl+N"}},
     .handler = back, .check = check_back, .needs_video = true, .repeats = true, .pauses = true,
     .resumes = true},
    {"goto", "LAUNCH", "go to a launch of a recording, counted from 1",
     .handler = go_to, .check = check_go_to, .numeric = true, .resumes = true},
    {"save", "[FILE.ini|FILE.npz]", "save the scene, beside a checkpoint", {{"Ctrl+S"}},
     .handler = save, .check = check_save, .writes = true},
    {"quit", "", "quit", {{"Ctrl+Q"}},
     .handler = quit},
};
// clang-format on

const CommandGroup sim_commands = {rows, G_N_ELEMENTS(rows)};
