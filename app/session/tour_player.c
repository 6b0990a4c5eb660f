#include "session/tour_player.h"

#include "base/system.h"
#include "session/suspended_sims.h"
#include "session/tour_file.h"
#include "session/tour_position.h"
#include "session/tour_scene.h"

struct TourPlayer {
    TourContext run;
    const SimList *sims;
    TourPosition position;
    const KsSim *stop_sim;        // The sim of the open stop.
    unsigned scene_count;         // switcher_scene_count() when that stop was opened.
    char *caption;                // Or NULL.
    char *marked_path;            // The tour that stops were last added to, or NULL.
    double clock_updated_at;      // When the stop's clock last advanced, or 0 while it is stopped.
    uint64_t steps_at_clock_jump; // The stop's count of steps when its clock last jumped.
};

// In a headless run that records nothing, the stop's clock jumps to whatever is due next after this
// many steps.
enum { STEPS_PER_CLOCK_JUMP = 2 };

static void set_caption(TourPlayer *player, const char *text) {
    g_free(player->caption);
    player->caption = *text ? g_strdup(text) : NULL;
    player->run.controls->needs_redraw = true;
    // An idle window has to be woken.
    mailbox_send(player->run.outbox, (Message){MESSAGE_NOTICE});
}

// Whether nobody can press a key, so that the tour goes through its stops and then ends the run.
static bool plays_to_end(const TourPlayer *player) {
    return tour_has_stops(player->position.tour) && player->position.is_noninteractive;
}

bool tour_player_has_more(const TourPlayer *player) {
    const TourPosition *position = &player->position;
    return position->tour &&
           (!position->is_open || position->stop < position->goal || plays_to_end(player) ||
            (position->stop + 1 < position->tour->stops->len && tour_player_is_timed(player)));
}

static void note_opened(TourPlayer *player, bool has_succeeded) {
    TourPosition *position = &player->position;
    tour_position_note_opened(position, has_succeeded);
    player->stop_sim = engine_sim(player->run.controls->engine);
    player->scene_count = switcher_scene_count(player->run.switcher);
    player->steps_at_clock_jump = 0;
    set_caption(player, tour_stop(position->tour, position->goal)->caption->str);
    if (plays_to_end(player))
        engine_set_looping(player->run.controls->engine, true);
    if (player->run.plan->supervisor && position->tour == player->run.plan->tour)
        player->run.plan->supervisor->crash_state->stop = position->goal;
}

static void begin_tour(TourPlayer *player) {
    const Plan *plan = player->run.plan;
    player->position.is_noninteractive = plan->headless && plan->steps == NO_STEP_LIMIT;
    if (!plan->tour)
        return;
    const bool has_recovered = plan->problem != NULL;
    tour_position_start(
        &player->position, tour_ref(plan->tour),
        has_recovered ? MIN(plan->supervisor->crash_state->stop, plan->tour->stops->len - 1) : 0);
    if (has_recovered || plan->is_at_first_stop)
        note_opened(player, true);
    if (has_recovered)
        tour_position_skip_commands(&player->position);
}

TourPlayer *tour_player_new(TourContext context) {
    TourPlayer *player = g_new0(TourPlayer, 1);
    player->run = context;
    player->sims = engine_context(context.controls->engine)->sims;
    begin_tour(player);
    return player;
}

void tour_player_free(TourPlayer *player) {
    tour_position_clear(&player->position);
    g_free(player->caption);
    g_free(player->marked_path);
    g_free(player);
}

static bool open_stop(TourPlayer *player, GError **error) {
    const Tour *tour = player->position.tour;
    const Stop *stop = tour_stop(tour, player->position.stop);
    Engine *engine = player->run.controls->engine;
    g_autoptr(Snapshot) saved = NULL;
    if (stop_starts_sim(stop)) {
        g_autoptr(Scene) scene = stop_scene(player->sims, tour, stop,
                                            switcher_user_sim(player->run.switcher), &saved, error);
        return scene && (switcher_open_scene(player->run.switcher, scene, saved, error) ||
                         tour_prefix_error(tour, stop->line, error));
    }
    if (player->position.has_sim_failed)
        return false;
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    switcher_note_change(player->run.switcher);
    run_monitor_release(player->run.monitor);
    player->run.controls->paused = false;
    return stop_apply(tour, stop, scene, error) &&
           (engine_change(engine, scene, stop->preset || stop->input, error) ||
            tour_prefix_error(tour, stop->line, error));
}

// Whether the user has switched to a sim other than the stop's.
static bool shows_other_sim(const TourPlayer *player) {
    return !sims_are_same(player->sims, player->stop_sim, engine_sim(player->run.controls->engine));
}

bool tour_player_looks_back(const TourPlayer *player) {
    return player->position.tour && player->position.tour->looks_back;
}

const char *tour_player_scene_path(const TourPlayer *player) {
    const Tour *tour = player->position.tour;
    return tour && tour->is_scene && player->position.is_open && !player->position.has_sim_failed &&
                   player->scene_count == switcher_scene_count(player->run.switcher) &&
                   !shows_other_sim(player)
               ? tour->name
               : NULL;
}

static void go_to_stop(TourPlayer *player, unsigned stop) {
    tour_position_go(&player->position, stop,
                     !shows_other_sim(player) && !engine_has_failed(player->run.controls->engine));
}

// Returns whether the tour has moved on. In an attended run, the first stop follows the last.
static bool go_to_next_stop(TourPlayer *player) {
    const TourPosition *position = &player->position;
    const bool is_last = position->stop + 1 == position->tour->stops->len;
    if (is_last && plan_is_unattended(player->run.plan)) {
        player->run.controls->quit |= plays_to_end(player);
        return false;
    }
    go_to_stop(player, is_last ? 0 : position->stop + 1);
    return true;
}

// A stop's clock follows the wall clock. In a recording it follows the frames instead, and in a
// headless run it jumps to whatever is due next.
static void update_clock(TourPlayer *player) {
    TourPosition *position = &player->position;
    const Engine *engine = player->run.controls->engine;
    const double time = now();
    const double elapsed = player->clock_updated_at > 0 ? time - player->clock_updated_at : 0;
    const bool is_ticking = player->run.pace->recording_rate == 0 && tour_player_is_timed(player) &&
                            !engine_is_preparing(engine);
    player->clock_updated_at = is_ticking ? time : 0;
    if (!is_ticking)
        return;
    if (!player->run.plan->headless) {
        position->seconds += elapsed;
    } else if (engine_has_ended(engine) || engine_has_failed(engine) ||
               (plays_to_end(player) &&
                position->steps >= player->steps_at_clock_jump + STEPS_PER_CLOCK_JUMP &&
                tour_position_steps_awaited(position) == UINT64_MAX)) {
        position->seconds = tour_position_next_time(position);
        player->steps_at_clock_jump = position->steps;
    }
}

// With --advance, the clock runs on during a pause or while another sim is shown, so that a tour on
// public display never gets stuck.
bool tour_player_is_timed(const TourPlayer *player) {
    const TourPosition *position = &player->position;
    return position->tour && position->is_open && !player->run.controls->has_finished &&
           (!(player->run.controls->paused || shows_other_sim(player)) ||
            position->advance_seconds > 0 || position->is_noninteractive) &&
           isfinite(tour_position_next_time(position));
}

bool tour_player_has_new_stop(const TourPlayer *player) {
    return player->position.tour && !player->position.is_open;
}

void tour_player_open_stop(TourPlayer *player) {
    const Controls *controls = player->run.controls;
    g_autoptr(GError) error = NULL;
    mailbox_send(player->run.outbox, (Message){MESSAGE_NEW_STOP});
    note_opened(player, open_stop(player, &error));
    if (error)
        run_monitor_report(player->run.monitor, error, plan_is_unattended(player->run.plan));
    else if (engine_has_pending_settings(controls->engine) &&
             engine_timer(controls->engine)->mean_wall > 1)
        controls_say(controls, "This takes effect once the step under way is done");
    player->clock_updated_at = 0;
}

// --no-panel overrules a tour. A pause is left out where nobody would see it or could end it.
static bool is_wanted(const TourPlayer *player, const Command *command) {
    if (command_is(command, "panel"))
        return !player->run.plan->hides_panel;
    const bool is_skipping = player->position.stop < player->position.goal;
    return !(command->info->pauses && (is_skipping || player->run.plan->headless));
}

bool tour_player_advance(TourPlayer *player, const Command **due) {
    TourPosition *position = &player->position;
    if (!position->tour)
        return false;
    update_clock(player);
    if (engine_is_preparing(player->run.controls->engine))
        return false;
    const TimedCommand *timed = shows_other_sim(player) ? NULL : tour_position_take_due(position);
    if (timed && is_wanted(player, timed->command))
        *due = timed->command;
    return timed || tour_position_skip_ahead(position) ||
           (tour_position_is_time_up(position) && go_to_next_stop(player));
}

void tour_player_count_recording_frame(TourPlayer *player) {
    if (tour_player_is_timed(player))
        player->position.seconds += 1.0 / player->run.pace->recording_rate;
}

// Without a window, the clock goes by the steps.
uint64_t tour_player_steps_until_due(const TourPlayer *player) {
    const TourPosition *position = &player->position;
    if (!position->tour)
        return UINT64_MAX;
    return player->run.plan->headless && isfinite(tour_position_next_time(position))
               ? 1
               : tour_position_steps_awaited(position);
}

void tour_player_count_step(TourPlayer *player) {
    TourPosition *position = &player->position;
    if (!position->tour || (shows_other_sim(player) && !tour_player_is_timed(player)))
        return;
    position->steps++;
    if (player->run.plan->headless && player->run.pace->recording_rate == 0 &&
        !plays_to_end(player))
        position->seconds += pace_step_seconds(player->run.controls->engine);
}

static Tour *read_tour(const TourPlayer *player, const char *name, GError **error) {
    g_autoptr(Tour) tour =
        check_not_pipe(name, error) ? tour_read(player->run.plan->commands, name, error) : NULL;
    return tour && tour_bind_code(tour, player->run.plan->user_code, error) ? g_steal_pointer(&tour)
                                                                            : NULL;
}

static bool start_named_tour(TourPlayer *player, const char *name, GError **error) {
    g_autoptr(Tour) tour = read_tour(player, name, error);
    if (!tour ||
        !tour_check(player->sims, tour, switcher_user_sim(player->run.switcher), NULL, error))
        return false;
    tour_position_start(&player->position, g_steal_pointer(&tour), 0);
    return true;
}

static bool start_tour(const Command *command, void *target, GError **error) {
    return start_named_tour(target, command->argument, error);
}

// Returns the name of the tour of the lesson on show, for the caller to free. It is NULL if this is
// no lesson, or if a tour of the user's or this lesson's own is under way.
static char *waiting_lesson_tour(const TourPlayer *player) {
    const KsSim *sim = engine_sim(player->run.controls->engine);
    const Tour *tour = player->position.tour;
    const bool is_free = !tour_has_stops(tour) ||
                         (tour->is_built_in && g_str_has_suffix(tour->name, LESSON_TOUR_SUFFIX) &&
                          shows_other_sim(player));
    return is_free && sim_list_lesson_index(player->sims, sim) >= 0
               ? g_strconcat(sim->name, LESSON_TOUR_SUFFIX, NULL)
               : NULL;
}

static bool choose_stop(const Command *command, void *target, GError **error) {
    TourPlayer *player = target;
    const TourPosition *position = &player->position;
    g_autofree char *lesson_tour =
        command_direction(command) > 0 ? waiting_lesson_tour(player) : NULL;
    if (lesson_tour)
        return start_named_tour(player, lesson_tour, error);
    if (!position->tour)
        return refusal(error, "there is no tour; G lists some, and Ctrl+T begins your own");
    const int64_t count = position->tour->stops->len;
    const int direction = command_direction(command);
    uint64_t number = 0;
    if (direction == 0 && !parse_count(command->argument, "the stop", INT32_MAX, &number, error))
        return false;
    const int64_t goal = direction != 0 ? (int64_t)position->goal + direction : (int64_t)number - 1;
    if (direction == 0 && (goal < 0 || goal >= count))
        return refusal(error, "the stops are numbered from 1 to %d", (int)count);
    if ((goal < 0 || goal >= count) && !shows_other_sim(player))
        return controls_say(player->run.controls, "This is the %s stop",
                            goal < 0 ? "first" : "last");
    go_to_stop(player, (unsigned)CLAMP(goal, 0, count - 1));
    return true;
}

// Updates the position after `mark` has added a stop to `tour`. If the running tour is another one,
// or still has stops to come, it keeps its place. Otherwise the run is now at the new stop.
static void handle_added_stop(TourPlayer *player, Tour *tour, bool is_running_tour) {
    TourPosition *position = &player->position;
    const bool has_tour = tour_has_stops(position->tour);
    if (has_tour && !is_running_tour)
        return;
    if (has_tour && position->goal + 1 < position->tour->stops->len &&
        position->goal < tour->stops->len) {
        tour_position_replace_tour(position, tour_ref(tour));
        return;
    }
    tour_position_start(position, tour_ref(tour), tour->stops->len - 1);
    note_opened(player, true);
    tour_position_skip_commands(position);
}

// A stop that is added during a pause keeps the state, in a checkpoint.
static bool add_stop(const Command *command, void *target, GError **error) {
    TourPlayer *player = target;
    const char *caption = command->argument;
    Controls *controls = player->run.controls;
    const Tour *running = player->position.tour;
    const bool is_user_tour = tour_has_stops(running) && !running->is_built_in;
    const bool keeps_state = controls->paused && engine_steps(controls->engine) > 0;
    if (is_user_tour || !player->marked_path) {
        g_free(player->marked_path);
        player->marked_path = is_user_tour ? g_strdup(running->name) : unused_path("tour", ".ini");
    }
    const char *path = player->marked_path;
    if (!scene_file_add_stop(controls->engine, player->run.view_state, path,
                             *caption ? caption : engine_sim(controls->engine)->title, keeps_state,
                             error)) {
        g_prefix_error(error, "no stop was added: ");
        return false;
    }
    g_autoptr(Tour) tour = read_tour(player, path, error);
    if (tour)
        handle_added_stop(player, tour, is_user_tour);
    return tour && controls_say(controls, "Added stop %u to %s%s", tour->stops->len, path,
                                keeps_state ? ", with the state as it is"
                                            : ". It starts afresh; pause first to keep the state.");
}

static bool check_advance(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                          GError **error) {
    return tour_position_set_advance(NULL, command->argument, error);
}

static bool set_advance(const Command *command, void *target, GError **error) {
    TourPlayer *player = target;
    TourPosition *position = &player->position;
    return tour_position_set_advance(position, command->argument, error) &&
           controls_say(player->run.controls,
                        position->waits_for_key         ? "The tour waits for Page Down"
                        : position->advance_seconds > 0 ? "The tour moves on by itself"
                                                        : "The tour uses its own times");
}

void tour_player_report(const TourPlayer *player, Report *report) {
    const TourPosition *position = &player->position;
    g_autofree char *lesson_tour = waiting_lesson_tour(player);
    if (lesson_tour)
        g_strlcpy(report->advice, "Page Down starts this lesson's tour.", sizeof report->advice);
    if (position->tour && shows_other_sim(player))
        return;
    if (player->caption) {
        g_free(report->caption);
        report->caption = g_strdup(player->caption);
    }
    if (tour_has_stops(position->tour)) {
        report->stop = position->goal + 1;
        report->stops = position->tour->stops->len;
    }
}

static bool show_caption(const Command *command, void *target, GError **error) {
    if (!caption_check(command->argument, error))
        return false;
    set_caption(target, command->argument);
    return true;
}

static bool names_scene_or_tour(const char *argument) {
    return has_extension(argument, ".ini");
}

// clang-format off
static const CommandInfo rows[] = {
    {"tour", "NAME|FILE.ini", "start a tour",
     .handler = start_tour, .leaves_scene = true},
    {"open", .matches = names_scene_or_tour,
     .handler = start_tour, .changes_state = true, .leaves_scene = true},
    {"stop", "[NUMBER|next|previous]", "next or previous stop of the tour",
     {{"PageDown", "next"}, {"PageUp", "previous"}},
     .handler = choose_stop, .leaves_scene = true},
    {"mark", "[CAPTION...]", "add this scene to your tour", {{"Ctrl+T"}},
     .handler = add_stop, .writes = true},
    {"advance", "SECONDS|off", "let the tour move on by itself, or never",
     .handler = set_advance, .check = check_advance},
    {"caption", "[TEXT...]", "show a caption below the picture, or none",
     .handler = show_caption},
};
// clang-format on

const CommandGroup tour_commands = {rows, G_N_ELEMENTS(rows)};
