#include "user/sketch_loops.h"

#include <math.h>

#include "user/sketch_launch.h"

// A long loop is queued in parts, so that it takes little memory.
enum { MAX_PASSES = 1000000, PASSES_AT_ONCE = 1024 };

// How far the lines have been carried out.
typedef struct {
    Trigger trigger;
    KsStroke stroke;
    size_t next; // The index of an action.
    LoopVariables variables;
    unsigned passes; // Of all loops together.
} Position;

static Scope scope_at(KsRun *run, const Position *position, bool reads_buffers) {
    Scope scope = sketch_scope(run);
    scope.variables = position->variables;
    scope.may_read_buffers = true;
    scope.run = reads_buffers ? run : NULL;
    return scope;
}

static bool is_due(const KsRun *run, const Position *position, const Action *action) {
    return action->trigger == position->trigger &&
           (!action->is_check || sketch_checks(sketch_of(run), run->scene)) &&
           (action->rung == EVERY_RUNG || (size_t)action->rung == ks_rung(run));
}

// Carries out the line that begins or ends a loop, and moves on to the line that comes next.
static void run_loop_line(KsRun *run, Position *position, const Action *action,
                          bool reads_buffers) {
    const Loop *loop = &action->loop;
    const bool is_end = action->kind == ACTION_END;
    if (loop->variable) {
        const double value = scope_evaluate(scope_at(run, position, reads_buffers),
                                            is_end ? loop->next : loop->first);
        position->variables.names[action->depth] = loop->variable;
        position->variables.values[action->depth] =
            (ExpressionValue){loop->is_whole ? trunc(value) : value, loop->is_whole};
    }
    const bool goes_on =
        action->reads_buffers && !reads_buffers
            ? !is_end
            : !loop->condition ||
                  scope_evaluate(scope_at(run, position, reads_buffers), loop->condition) != 0;
    if (!goes_on)
        position->variables.names[action->depth] = NULL;
    const bool jumps = is_end ? goes_on : !goes_on; // Back to the loop's start, or past its end.
    position->next = jumps ? loop->other + 1 : position->next + 1;
    if (goes_on && ++position->passes > MAX_PASSES)
        ks_refuse(run, "%s:%u: this loop is still going after %s passes; '%s' never becomes false",
                  sketch_of(run)->shown, action->line, count_text(MAX_PASSES).text,
                  loop->condition ? loop->condition : "its condition");
}

static void resume(KsRun *run, const void *state);

// `is_up_to_date` says that the device has done all that was queued before.
static void queue_from(KsRun *run, Position position, bool is_up_to_date) {
    const Sketch *sketch = sketch_of(run);
    const unsigned last_pass = position.passes + PASSES_AT_ONCE;
    while (position.next < sketch->action_count && !run->error) {
        const Action *action = &sketch->actions[position.next];
        if (!is_due(run, &position, action)) {
            position.next++;
            continue;
        }
        if ((action->reads_buffers && !is_up_to_date) || position.passes > last_pass) {
            run_continue_later(run, resume, &position, sizeof position);
            return;
        }
        if (action->kind == ACTION_LOOP || action->kind == ACTION_END) {
            run_loop_line(run, &position, action, true);
            continue;
        }
        if (action->kind == ACTION_LAUNCH)
            sketch_launch(run, action, scope_at(run, &position, true),
                          position.trigger == AT_DRAG ? &position.stroke : NULL);
        else if (action->kind == ACTION_SWAP)
            ks_swap(run, &action->buffers[0]->declared, &action->buffers[1]->declared);
        else
            ks_clear(run, &action->buffers[0]->declared);
        is_up_to_date = false;
        position.next++;
    }
}

static void resume(KsRun *run, const void *state) {
    queue_from(run, *(const Position *)state, true);
}

void sketch_queue_actions(KsRun *run, Trigger trigger, const KsStroke *stroke) {
    queue_from(run, (Position){trigger, stroke ? *stroke : (KsStroke){0}}, false);
}

double sketch_count_items(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    double items = 0;
    for (Position position = {AT_STEP}; position.next < sketch->action_count && !run->error;) {
        const Action *action = &sketch->actions[position.next];
        if (is_due(run, &position, action) &&
            (action->kind == ACTION_LOOP || action->kind == ACTION_END)) {
            run_loop_line(run, &position, action, false);
            continue;
        }
        const KsGrid grid = is_due(run, &position, action) && action->signature && !action->is_check
                                ? sketch_grid(run, action, scope_at(run, &position, false))
                                : (KsGrid){0};
        items += (double)grid.size[0] * grid.size[1] * grid.size[2];
        position.next++;
        if (action->reads_buffers) // Its size is not known here.
            g_clear_error(&run->error);
    }
    g_clear_error(&run->error); // The step has reported it.
    return items;
}
