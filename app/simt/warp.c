#include "simt/warp.h"

#include <fenv.h>
#include <string.h>

#include "simt/access.h"
#include "simt/call_stack.h"
#include "simt/collective.h"
#include "simt/device_printf.h"
#include "simt/kernel_fault.h"

enum {
    PAUSE_INSTRUCTIONS = 1 << 15, // A warp pauses this often, so that the time can be checked.
    // A loop gives way to the warp's other paths after this many iterations that found nothing new,
    // or that polled memory at all, or failing those after this many instructions.
    MAX_IDLE_ITERATIONS = 16,
    MAX_POLLING_ITERATIONS = 1 << 12,
    YIELD_INSTRUCTIONS = 1 << 21,
};

// Why a path has stopped running.
typedef enum { GO_ON, CHOOSE_PATH, PAUSE, STOP } Outcome;

VECTORISED static Lanes true_lanes(const uint32_t *predicates) {
    Lanes lanes = 0;
    _Pragma("omp simd reduction(| : lanes)") for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        lanes |= (predicates[lane] & 1) << lane;
    return lanes;
}

// NOLINTBEGIN(bugprone-branch-clone): it takes any two loops with a pragma for the same.
// Copies the values of some lanes from one register to another.
VECTORISED static void copy_lanes(void *to, const void *from, Lanes lanes, unsigned width) {
    if (width == 4) {
        EVERY_LANE (lane)
            ((uint32_t *)to)[lane] ^=
                (((uint32_t *)to)[lane] ^ ((const uint32_t *)from)[lane]) & -(lanes >> lane & 1);
    } else {
        _Pragma("omp simd") for (uint64_t lane = 0; lane < WARP_SIZE; lane++)(
            (uint64_t *)to)[lane] ^= (((uint64_t *)to)[lane] ^ ((const uint64_t *)from)[lane]) &
                                     -((uint64_t)lanes >> lane & 1);
    }
}

VECTORISED static void fill_lanes(void *to, uint64_t value, Lanes lanes, unsigned width) {
    if (lanes != ALL_LANES) {
        EACH_LANE (lane, lanes)
            if (width == 4)
                ((uint32_t *)to)[lane] = (uint32_t)value;
            else
                ((uint64_t *)to)[lane] = value;
    } else if (width == 4) {
        EVERY_LANE (lane)
            ((uint32_t *)to)[lane] = (uint32_t)value;
    } else {
        EVERY_LANE (lane)
            ((uint64_t *)to)[lane] = value;
    }
}
// NOLINTEND(bugprone-branch-clone)

// `files` has the addresses of the current frame's registers.
static inline void *operand_in(uint8_t *const *files, Operand operand) {
    return files[operand_file(operand)] + operand_offset(operand);
}

// The registers of lanes that have exited may be overwritten. Those of lanes on other paths may
// not.
static inline void compute(const Warp *warp, uint8_t *const *files, const Instruction *instruction,
                           Lanes lanes) {
    _Alignas(ROW_32) uint64_t computed[WARP_SIZE];
    void *result = operand_in(files, instruction->results[0]);
    const Operand *sources = instruction->sources;
    instruction->function(lanes == warp->live ? result : computed, operand_in(files, sources[0]),
                          operand_in(files, sources[1]), operand_in(files, sources[2]),
                          operand_in(files, sources[3]));
    if (lanes != warp->live)
        copy_lanes(result, computed, lanes, instruction->size);
}

static uint64_t parameter_value(const Grid *grid, const Instruction *instruction) {
    const uint8_t *bytes = grid->parameters +
                           g_array_index(grid->group_regions, Region, instruction->target).offset +
                           instruction->offset;
    uint64_t value = 0;
    if (instruction->size == 8)
        memcpy(&value, bytes, 8);
    else if (instruction->size == 4)
        memcpy(&value, bytes, 4);
    else
        memcpy(&value, bytes, instruction->size);
    return value;
}

// Moves some lanes from a path to a new one, and returns that. If they are all of its lanes, it
// returns the path itself.
static Path *split(Warp *warp, Path *path, Lanes lanes) {
    if (lanes == path->lanes)
        return path;
    Path *other = &warp->paths[warp->path_count++];
    *other = *path;
    other->lanes = lanes;
    path->lanes &= ~lanes;
    return other;
}

// Splits off the lanes whose guard is true. The others go on to the next instruction.
static Path *split_by_guard(Warp *warp, Path *path, Lanes lanes) {
    Path *guarded = split(warp, path, lanes);
    path->next += guarded != path;
    return guarded;
}

// Call this at the end of each iteration of a loop, and at each call.
static Outcome consider_pausing(Warp *warp, Path *path) {
    if (warp->polled) {
        warp->idle_iterations = warp->polled == warp->polled_before ? warp->idle_iterations + 1 : 0;
        warp->polled_before = warp->polled;
        warp->polled = 0;
        const bool is_idle = warp->idle_iterations >= MAX_IDLE_ITERATIONS;
        if (is_idle || ++warp->polling_iterations >= MAX_POLLING_ITERATIONS) {
            warp->idle_iterations = warp->polling_iterations = 0;
            path->state = PATH_YIELDED;
            return is_idle ? CHOOSE_PATH : PAUSE;
        }
    }
    if (warp->executed < warp->pause_at)
        return GO_ON;
    if (warp->pause_at % YIELD_INSTRUCTIONS == 0)
        path->state = PATH_YIELDED;
    warp->pause_at = 0;
    return PAUSE;
}

static Outcome stop_at_fault(Warp *warp, const Path *path, Lanes lanes, const char *what,
                             const char *detail) {
    kernel_fault_set(&warp->group->fault,
                     (KernelFault){FAULT_CRASH, .place = path_place(warp, path),
                                   .thread = thread_id(warp, first_lane(lanes))},
                     "%s, in %s%s", what, lane_phrase(warp, first_lane(lanes)).text, detail);
    return STOP;
}

// Lanes that call different functions through a pointer do so one function at a time.
static Outcome call(Warp *warp, Path *path) {
    const Program *program = warp->group->grid->program;
    const uint64_t *addresses = path_operand(warp, path, path_instruction(warp, path)->sources[0]);
    const uint64_t address = addresses[first_lane(path->lanes)];
    Lanes lanes = 0;
    EACH_LANE (lane, path->lanes)
        lanes |= (Lanes)(addresses[lane] == address) << lane;
    const unsigned index =
        GPOINTER_TO_UINT(g_hash_table_lookup(program->function_indices, GSIZE_TO_POINTER(address)));
    if (index == 0)
        return stop_at_fault(warp, path, lanes, "calls through a pointer that leads to no function",
                             "");
    path = split(warp, path, lanes);
    if (!stack_call(warp, path, function_at(program, index)))
        return stop_at_fault(warp, path, lanes, "overflows its stack",
                             "; look for recursion without end");
    if (warp->executed < warp->pause_at)
        return CHOOSE_PATH;
    warp->pause_at = 0;
    return PAUSE;
}

static Outcome fail_assertion(Warp *warp, const Path *path) {
    const unsigned lane = first_lane(path->lanes);
    const uint64_t *addresses = path_operand(warp, path, path_instruction(warp, path)->sources[0]);
    g_autofree char *condition = access_peek_string(warp, lane, addresses[lane]);
    g_autofree char *what =
        g_strdup_printf("fails the assertion '%.200s'", condition ? condition : "");
    return stop_at_fault(warp, path, path->lanes, what, "");
}

// Executes an instruction after which the lanes are no longer simply at the next one.
static Outcome transfer_control(Warp *warp, Path *path) {
    const InstructionKind kind = path_instruction(warp, path)->kind;
    if (kind == DO_CALL)
        return call(warp, path);
    if (kind == DO_ASSERT)
        return fail_assertion(warp, path);
    if (kind == DO_TRAP)
        return stop_at_fault(warp, path, path->lanes, "executes a trap",
                             "; look for a function that ends without returning its value");
    if (kind == DO_BARRIER) {
        path->state = PATH_AT_BARRIER;
    } else if (kind == DO_COLLECTIVE) {
        path->state = PATH_AT_COLLECTIVE;
        if (collective_try(warp, path) == COLLECTIVE_STOPPED)
            return STOP;
    } else if (kind == DO_RETURN && path->depth > 0) {
        stack_return(warp, path);
    } else {
        warp->live &= ~path->lanes;
        *path = warp->paths[--warp->path_count];
    }
    return CHOOSE_PATH;
}

static bool print(Warp *warp, const Path *path, Lanes lanes) {
    const Instruction *instruction = path_instruction(warp, path);
    const uint64_t *formats = path_operand(warp, path, instruction->sources[0]);
    const uint64_t *values = path_operand(warp, path, instruction->sources[1]);
    FILE *output = warp->group->grid->output;
    if (output && !group_take_turn(warp->group))
        return false;
    EACH_LANE (lane, output ? lanes : 0) {
        g_autofree char *text =
            device_printf(warp, lane, instruction->mode, formats[lane], values[lane]);
        fputs(text, output);
    }
    return true;
}

// The array begins where the address points, which is somewhere in the variable that holds it.
static void bound_array(const Warp *warp, const Path *path, Lanes lanes) {
    const Instruction *instruction = path_instruction(warp, path);
    const uint64_t *addresses = path_operand(warp, path, instruction->sources[0]);
    const uint64_t address = addresses[first_lane(lanes)];
    const uint32_t start = private_start_of(address);
    const uint64_t offset = address - private_address(private_array_of(address), start);
    fill_lanes(path_operand(warp, path, instruction->results[0]),
               private_address(instruction->target, (start + offset) % MAX_STACK_SIZE), lanes, 8);
}

// Executes one of the less common instructions that leave the lanes together.
static bool execute_other(Warp *warp, const Path *path, uint8_t *const *files, Lanes lanes) {
    const Instruction *instruction = path_instruction(warp, path);
    Observer *observer = warp->group->observer;
    void *result = operand_in(files, instruction->results[0]);
    switch (instruction->kind) {
    case DO_COMPUTE_ROUNDED:
        fesetround((int)instruction->target);
        compute(warp, files, instruction, lanes);
        fesetround(FE_TONEAREST);
        return true;
    case DO_PRIVATE_ADDRESS:
        fill_lanes(result,
                   private_address(instruction->target,
                                   (path->frame.stack_base + instruction->offset) % MAX_STACK_SIZE),
                   lanes, 8);
        return true;
    case DO_BOUND_ARRAY:
        bound_array(warp, path, lanes);
        return true;
    case DO_CLOCK:
        fill_lanes(result, warp->executed, lanes, 8);
        return true;
    case DO_ACTIVE_MASK:
        fill_lanes(result, lanes, lanes, 4);
        return true;
    case DO_NOTE_VARIABLE:
        return true;
    case DO_FENCE:
        return !observer || !observer->fence ||
               observer->fence(observer, warp, lanes, instruction->mode);
    default:
        return print(warp, path, lanes);
    }
}

// Runs a path until it splits, waits, or reaches the instruction `other_path_at`, where another one
// is.
static Outcome run_path(Warp *warp, Path *path, uint32_t other_path_at) {
    const Grid *grid = warp->group->grid;
    const Instruction *code = instruction_at(grid->program, 0);
    Observer *observer = warp->group->observer;
    const unsigned watch_flags = observer ? observer->watch_flags : 0;
    uint8_t *const files[REGISTER_FILES] = {warp->files[FILE_CONSTANTS], warp->files[FILE_SPECIAL],
                                            warp->files[FILE_32] + path->frame.base_32,
                                            warp->files[FILE_64] + path->frame.base_64};
    while (path->next < other_path_at) {
        const Instruction *instruction = &code[path->next];
        const InstructionKind kind = instruction->kind;
        Lanes lanes = path->lanes;
        if (instruction->has_guard)
            lanes &= true_lanes(operand_in(files, instruction->guard)) ^
                     -(Lanes)instruction->is_guard_negated;
        if (instruction->watch_flags & watch_flags &&
            !observer->instruction(observer, warp, path, lanes))
            return PAUSE;
        warp->executed++;

        if (kind == DO_COMPUTE) {
            compute(warp, files, instruction, lanes);
        } else if (lanes == 0) {
            // The guard is false in every lane.
        } else if (kind == DO_LOAD || kind == DO_STORE || kind == DO_ATOMIC) {
            if (!access_execute(warp, path, lanes))
                return STOP;
        } else if (kind == DO_PARAMETER) {
            fill_lanes(operand_in(files, instruction->results[0]),
                       parameter_value(grid, instruction), lanes == warp->live ? ALL_LANES : lanes,
                       MAX(instruction->size, 4));
        } else if (kind == DO_BRANCH) {
            const bool is_backwards = instruction->target <= path->next;
            Path *taken = split_by_guard(warp, path, lanes);
            taken->next = instruction->target;
            const Outcome outcome = is_backwards ? consider_pausing(warp, taken) : GO_ON;
            if (outcome != GO_ON || taken != path)
                return outcome == GO_ON ? CHOOSE_PATH : outcome;
            continue;
        } else if (kind >= DO_CALL) {
            return transfer_control(warp, split_by_guard(warp, path, lanes));
        } else if (!execute_other(warp, path, files, lanes)) {
            return STOP;
        }
        path->next++;
    }
    return CHOOSE_PATH;
}

// A path that has yielded takes along any lanes that catch up with it.
static void merge_paths(Warp *warp) {
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        for (Path *other = warp->paths + warp->path_count - 1; other > path; other--) {
            const bool are_alike =
                path->state == other->state || MAX(path->state, other->state) == PATH_YIELDED;
            if (path->next == other->next && are_alike && path->calls == other->calls &&
                path->depth == other->depth &&
                memcmp(&path->frame, &other->frame, sizeof path->frame) == 0) {
                path->lanes |= other->lanes;
                path->state = MIN(path->state, other->state);
                *other = warp->paths[--warp->path_count];
            }
        }
    }
}

// Returns the ready path that is furthest behind, or NULL. One that is inside a call is behind
// those that have returned from it. `other_path_at` gets the nearest instruction ahead that another
// is at.
static Path *choose_path(Warp *warp, uint32_t *other_path_at) {
    merge_paths(warp);
    Path *chosen = NULL;
    Path *const end = warp->paths + warp->path_count;
    for (Path *path = warp->paths; path < end; path++)
        if (path->state == PATH_READY &&
            (!chosen || path->depth > chosen->depth ||
             (path->depth == chosen->depth && path->next < chosen->next)))
            chosen = path;
    *other_path_at = UINT32_MAX;
    for (const Path *path = warp->paths; chosen && path < end; path++)
        if (path->state == PATH_READY && path->depth == chosen->depth && path->next > chosen->next)
            *other_path_at = MIN(*other_path_at, path->next);
    return chosen;
}

static bool wake_yielded_paths(Warp *warp) {
    bool has_any = false;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        has_any |= path->state == PATH_YIELDED;
        if (path->state == PATH_YIELDED)
            path->state = PATH_READY;
    }
    return has_any;
}

WarpStatus warp_run(Warp *warp) {
    const Observer *observer = warp->group->observer;
    const uint64_t turn_end =
        warp->executed + (observer && observer->begin_round ? PAUSE_INSTRUCTIONS : 0);
    while (warp->path_count > 0) {
        if (warp->pause_at == 0)
            warp->pause_at = (warp->executed / PAUSE_INSTRUCTIONS + 1) * PAUSE_INSTRUCTIONS;
        uint32_t other_path_at = 0;
        Path *path = choose_path(warp, &other_path_at);
        if (path) {
            const Outcome outcome = run_path(warp, path, other_path_at);

            // An observer of rounds ends each turn itself, so a pause would only split a statement.
            if (outcome == PAUSE && warp->pause_at == 0 && warp->executed < turn_end)
                continue;
            if (outcome == STOP || outcome == PAUSE)
                return outcome == STOP ? WARP_STOPPED : WARP_PAUSED;
            continue;
        }
        CollectiveResult result = collective_release(warp, false);
        if (result == COLLECTIVE_WAITS && wake_yielded_paths(warp))
            return WARP_WAITING;
        if (result == COLLECTIVE_WAITS)
            result = collective_release(warp, true);
        if (result != COLLECTIVE_DONE)
            return result == COLLECTIVE_WAITS ? WARP_AT_BARRIER : WARP_STOPPED;
    }
    return WARP_EXITED;
}
