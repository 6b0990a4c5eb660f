// The runner's side of a tour: it opens the stops, gives their commands, and keeps their time.
#include "base/system.h"
#include "engine/runner_parts.h"
#include "io/file.h"

// With nobody there and nothing recorded, a tour skips to whatever is next after so many steps.
enum { REHEARSED_STEPS = 2 };

static void set_caption(Runner *runner, const char *text) {
    g_free(runner->caption);
    runner->caption = *text ? g_strdup(text) : NULL;
    runner->commanded = true;
    runner_post(runner, (Message){MESSAGE_NOTICE}); // A window at rest has to be woken.
}

static bool plays_through(const Runner *runner) {
    return tour_has_stops(runner->guide.tour) && runner->guide.is_unwatched;
}

bool runner_has_tour_left(const Runner *runner) {
    const Guide *guide = &runner->guide;
    return guide->tour &&
           (!guide->is_open || guide->stop < guide->goal || plays_through(runner) ||
            (guide->stop + 1 < guide->tour->stops->len && runner_tour_is_timed(runner)));
}

static void note_opened(Runner *runner, bool has_worked) {
    Guide *guide = &runner->guide;
    guide_note_opened(guide, has_worked);
    runner->toured = runner->controls.engine->scene->sim;
    runner->has_left_scene = false;
    runner->rehearsed_steps = 0;
    set_caption(runner, tour_stop(guide->tour, guide->goal)->caption->str);
    if (plays_through(runner))
        engine_set_looping(runner->controls.engine, true);
    if (runner->plan.guard && guide->tour == runner->plan.tour)
        runner->plan.guard->lifeline->stop = guide->goal;
}

void runner_begin_tour(Runner *runner) {
    const Plan *plan = &runner->plan;
    runner->guide.is_unwatched = plan->headless && plan->steps == NO_STEP_LIMIT;
    if (!plan->tour)
        return;
    const bool has_come_back = plan->problem != NULL;
    guide_take(&runner->guide, tour_ref(plan->tour),
               has_come_back ? MIN(plan->guard->lifeline->stop, plan->tour->stops->len - 1) : 0);
    if (has_come_back || plan->is_at_first_stop)
        note_opened(runner, true);
    if (has_come_back)
        guide_skip_cues(&runner->guide);
}

static bool open_stop(Runner *runner, GError **error) {
    const Tour *tour = runner->guide.tour;
    const Stop *stop = tour_stop(tour, runner->guide.stop);
    Engine *engine = runner->controls.engine;
    g_autoptr(Snapshot) saved = NULL;
    if (stop_starts_anew(stop)) {
        g_autoptr(Scene) scene =
            stop_scene(tour, stop, wings_own_sim(&runner->wings), &saved, error);
        return scene && (runner_open_scene(runner, scene, saved, error) ||
                         tour_blame(tour, stop->line, error));
    }
    if (runner->guide.is_broken)
        return false;
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    rewind_note_change(&runner->rewind);
    runner_release(runner);
    runner->controls.paused = false;
    return stop_apply(tour, stop, scene, error) &&
           (engine_change(engine, scene, stop->preset || stop->input, error) ||
            tour_blame(tour, stop->line, error));
}

// The user has gone to another sim in the meantime.
static bool is_away(const Runner *runner) {
    return !sims_are_same(runner->toured, runner->controls.engine->scene->sim);
}

const char *runner_scene_path(const Runner *runner) {
    const Tour *tour = runner->guide.tour;
    return tour && tour->is_scene && runner->guide.is_open && !runner->guide.is_broken &&
                   !runner->has_left_scene && !is_away(runner)
               ? tour->name
               : NULL;
}

static void head_for(Runner *runner, unsigned stop) {
    guide_go(&runner->guide, stop, !is_away(runner) && !runner->controls.engine->failed);
}

// With someone there, it goes round.
static bool move_on(Runner *runner) {
    const Guide *guide = &runner->guide;
    const bool is_last = guide->stop + 1 == guide->tour->stops->len;
    if (is_last && runner_is_unattended(runner)) {
        runner->controls.quit |= plays_through(runner);
        return false;
    }
    head_for(runner, is_last ? 0 : guide->stop + 1);
    return true;
}

static void give_cue(Runner *runner, const Cue *cue) {
    const Command *command = cue->command;
    const bool is_passed = runner->guide.stop < runner->guide.goal;
    const bool is_unwanted =
        command->id == COMMAND_PANEL
            ? runner->plan.hides_panel
            : command_table[command->id].pauses && (is_passed || runner->plan.headless);
    if (!is_unwanted)
        runner_perform_scheduled(runner, command, true);
}

// The window's clock, unless it is being recorded: then the film's, or nobody's.
static void keep_time(Runner *runner) {
    Guide *guide = &runner->guide;
    const Engine *engine = runner->controls.engine;
    const double time = now();
    const double passed = runner->tour_time > 0 ? time - runner->tour_time : 0;
    const bool runs =
        runner->pace.film_rate == 0 && runner_tour_is_timed(runner) && !engine->preparing;
    runner->tour_time = runs ? time : 0;
    if (!runs)
        return;
    if (!runner->plan.headless) {
        guide->seconds += passed;
    } else if (engine_has_ended(engine) || engine->failed ||
               (plays_through(runner) &&
                guide->steps >= runner->rehearsed_steps + REHEARSED_STEPS &&
                !guide_awaits_steps(guide))) {
        guide->seconds = guide_next_time(guide);
        runner->rehearsed_steps = guide->steps;
    }
}

// On an open day, nothing that a visitor does holds it up.
bool runner_tour_is_timed(const Runner *runner) {
    const Guide *guide = &runner->guide;
    return guide->tour && guide->is_open && !runner->finished &&
           (!(runner->controls.paused || is_away(runner)) || guide->advance > 0 ||
            guide->is_unwatched) &&
           isfinite(guide_next_time(guide));
}

// Does one thing, so that keys are heard in between, and says if there was any.
bool runner_follow_tour(Runner *runner) {
    Guide *guide = &runner->guide;
    if (!guide->tour || runner->waiting || runner->controls.quit || runner_awaits_edit(runner))
        return false;
    if (!guide->is_open) {
        g_autoptr(GError) error = NULL;
        runner_finish_saves(runner);
        runner_post(runner, (Message){MESSAGE_NEW_STOP});
        note_opened(runner, open_stop(runner, &error));
        if (error)
            runner_report(runner, error, runner_is_unattended(runner));
        else if (runner->controls.engine->unsettled && runner->controls.engine->pace > 1)
            controls_say(&runner->controls, "This takes effect once the step under way is done");
        runner->tour_time = 0;
        return true;
    }
    keep_time(runner);
    if (runner->controls.engine->preparing)
        return false;
    const Cue *cue = is_away(runner) ? NULL : guide_take_cue(guide);
    if (cue)
        give_cue(runner, cue);
    return cue || guide_hurry(guide) || (guide_has_stayed_its_time(guide) && move_on(runner));
}

void runner_count_tour_step(Runner *runner) {
    Guide *guide = &runner->guide;
    if (!guide->tour || (is_away(runner) && !runner_tour_is_timed(runner)))
        return;
    guide->steps++;
    if (runner->plan.headless && runner->pace.film_rate == 0 && !plays_through(runner))
        guide->seconds += pace_step_seconds(runner->controls.engine);
}

static Tour *read_tour(const Runner *runner, const char *name, GError **error) {
    g_autoptr(Tour) tour = check_not_pipe(name, error) ? tour_read(name, error) : NULL;
    return tour && tour_check_code(tour, runner->plan.guest, error) ? g_steal_pointer(&tour) : NULL;
}

static bool start_tour(Runner *runner, const char *name, GError **error) {
    g_autoptr(Tour) tour = read_tour(runner, name, error);
    if (!tour || !tour_check(tour, wings_own_sim(&runner->wings), NULL, error))
        return false;
    guide_take(&runner->guide, g_steal_pointer(&tour), 0);
    return true;
}

static bool choose_stop(Runner *runner, const Command *command, GError **error) {
    const Guide *guide = &runner->guide;
    if (!guide->tour)
        return refusal(error, "there is no tour; G lists some, and Ctrl+T begins your own");
    const int64_t count = guide->tour->stops->len;
    const int direction = command_direction(command);
    uint64_t number = 0;
    if (direction == 0 && !parse_count(command->argument, "the stop", INT32_MAX, &number, error))
        return false;
    const int64_t goal = direction != 0 ? (int64_t)guide->goal + direction : (int64_t)number - 1;
    if (direction == 0 && (goal < 0 || goal >= count))
        return refusal(error, "the stops are numbered from 1 to %d", (int)count);
    if ((goal < 0 || goal >= count) && !is_away(runner))
        return controls_say(&runner->controls, "This is the %s stop", goal < 0 ? "first" : "last");
    head_for(runner, (unsigned)CLAMP(goal, 0, count - 1));
    return true;
}

// A talk that is under way keeps its place. Otherwise the run is then at the new stop.
static void follow_addition(Runner *runner, Tour *tour, bool is_running) {
    Guide *guide = &runner->guide;
    const bool has_talk = tour_has_stops(guide->tour);
    if (has_talk && !is_running)
        return;
    if (has_talk && guide->goal + 1 < guide->tour->stops->len && guide->goal < tour->stops->len) {
        guide_renew(guide, tour_ref(tour));
        return;
    }
    guide_take(guide, tour_ref(tour), tour->stops->len - 1);
    note_opened(runner, true);
    guide_skip_cues(guide);
}

// Whoever has paused means this very moment.
static bool add_stop(Runner *runner, const char *caption, GError **error) {
    Controls *controls = &runner->controls;
    const Tour *running = runner->guide.tour;
    const bool is_users = tour_has_stops(running) && !running->is_built_in;
    const bool keeps_state = controls->paused && controls->engine->step > 0;
    if (is_users || !runner->marked_path) {
        g_free(runner->marked_path);
        runner->marked_path = is_users ? g_strdup(running->name) : unused_path("tour", ".ini");
    }
    const char *path = runner->marked_path;
    if (!scene_file_add_stop(controls->engine, &controls->framing, path,
                             *caption ? caption : controls->engine->scene->sim->title, keeps_state,
                             error)) {
        g_prefix_error(error, "no stop was added: ");
        return false;
    }
    g_autoptr(Tour) tour = read_tour(runner, path, error);
    if (tour)
        follow_addition(runner, tour, is_users);
    return tour && controls_say(controls, "Added stop %u to %s%s", tour->stops->len, path,
                                keeps_state ? ", with the state as it is"
                                            : ". It starts afresh; pause first to keep a moment.");
}

static bool set_advance(Runner *runner, const char *text, GError **error) {
    Guide *guide = &runner->guide;
    return guide_set_advance(guide, text, error) &&
           controls_say(&runner->controls, guide->is_held       ? "The tour waits for Page Down"
                                           : guide->advance > 0 ? "The tour moves on by itself"
                                                                : "The tour keeps its own times");
}

bool runner_perform_tour(Runner *runner, const Command *command, GError **error) {
    switch (command->id) {
    case COMMAND_STOP:
        return choose_stop(runner, command, error);
    case COMMAND_MARK:
        return add_stop(runner, command->argument, error);
    case COMMAND_ADVANCE:
        return set_advance(runner, command->argument, error);
    case COMMAND_CAPTION:
        if (!caption_check(command->argument, error))
            return false;
        set_caption(runner, command->argument);
        return true;
    default:
        return start_tour(runner, command->argument, error);
    }
}

void runner_report_tour(const Runner *runner, Report *report) {
    const Guide *guide = &runner->guide;
    if (guide->tour && is_away(runner))
        return;
    report->caption = g_strdup(runner->caption);
    if (tour_has_stops(guide->tour)) {
        report->stop = guide->goal + 1;
        report->stops = guide->tour->stops->len;
    }
}
