// The state of a running kernel: a grid of groups, each made of warps, whose lanes are on one or
// more paths through the code. An observer may read all of it.
#ifndef SIMT_EXECUTION_H
#define SIMT_EXECUTION_H

#include <stdio.h>

#include "base/fault.h"
#include "simt/forward_progress.h"
#include "simt/module.h"

typedef struct Group Group;
typedef struct Observer Observer;

// What a launch's groups have in common. It does not change while they run.
typedef struct {
    const SimtModule *module;
    const Program *program;
    const Signature *signature; // It names the buffers in messages. May be NULL.
    uint32_t group_count[3], group_size[3];
    uint32_t dynamic_shared_size;

    FILE *output; // Where printf writes, or NULL.
    uint32_t
        read_margin; // A read that misses its array by fewer bytes gives zeros, and is no fault.
    uint32_t undefined_value;     // What a shuffle gets from a lane that takes no part.
    bool ignores_shared_volatile; // The checks take a volatile access to shared memory for a plain
                                  // one.

    // launch_new() fills in the rest.
    uint32_t thread_count; // In a group.
    uint32_t shared_size;  // In a group, in bytes.
    GArray *group_regions; // The program's, with the sizes that the launch gives.
    uint8_t *parameters;
} Grid;

typedef enum {
    PATH_READY,
    PATH_YIELDED, // It seems to be waiting in a loop, so the other paths go first.
    PATH_AT_COLLECTIVE,
    PATH_AT_BARRIER
} PathState;

// Where a call's registers and private variables begin.
typedef struct {
    uint32_t base_32, base_64, stack_base;
} StackFrame;

// Lanes that are at the same instruction, by way of the same calls.
typedef struct {
    Lanes lanes;
    uint32_t next; // The index of that instruction: the program counter.
    PathState state;
    uint32_t depth; // The number of calls.
    uint64_t calls; // A hash of them.
    StackFrame frame;
} Path;

typedef struct {
    Group *group;
    unsigned index;
    Lanes present; // Only the last warp of a group may lack some.
    Lanes live;    // Those that have not exited.
    unsigned path_count;
    Path paths[WARP_SIZE];

    uint8_t *files[REGISTER_FILES];
    uint32_t file_sizes[REGISTER_FILES];
    uint8_t *stacks; // Each lane's private memory, `stack_size` bytes apart.
    uint32_t stack_size;

    uint64_t executed; // Instructions, since the group began.
    uint64_t pause_at; // It pauses at the first loop or call after that many. 0 until it runs.

    // A loop is waiting if its volatile reads and failed atomics keep finding the same values.
    // These are hashes of what they found in this iteration and in the last, or 0 if there were
    // none.
    uint64_t polled, polled_before;
    unsigned polling_iterations, idle_iterations;
} Warp;

// One thread of a launch.
typedef struct {
    uint32_t group[3];
    uint32_t thread; // Its number within the group.
    bool is_known;
} ThreadId;

// A fault in a running kernel.
typedef struct {
    FaultKind kind;
    char *text;     // What follows "kernel NAME " in the message. NULL if there is no fault.
    uint16_t place; // The faulty statement.
    uint16_t other; // The other access of a race, or another statement that has a part in it. Or 0.
    uint64_t address; // The memory that it concerns, or 0.
    bool is_outside_all_arrays;
    ThreadId thread, other_thread; // The threads at `place` and at `other`.
} KernelFault;

struct Group {
    const Grid *grid;
    uint32_t index[3];
    uint64_t ordinal;   // How many groups of the launch were started before it.
    Observer *observer; // Or NULL.
    KernelFault fault;
    uint8_t *shared;
    uint64_t changes; // Counts the stores and the atomics that have changed memory.
    ForwardProgress progress;

    // Waits until all earlier groups have finished, and returns false if the launch is cancelled
    // first. It is NULL once that has happened.
    bool (*await_turn)(Group *group);
    void *scheduler;

    unsigned warp_count;
    Warp warps[];
};

// Returns the array of lanes' values that an operand means on a path.
static inline void *path_operand(const Warp *warp, const Path *path, Operand operand) {
    const RegisterFile file = operand_file(operand);
    const uint32_t base = file == FILE_32   ? path->frame.base_32
                          : file == FILE_64 ? path->frame.base_64
                                            : 0;
    return warp->files[file] + base + operand_offset(operand);
}

static inline const Instruction *path_instruction(const Warp *warp, const Path *path) {
    return instruction_at(warp->group->grid->program, path->next);
}

// Returns a thread's number within its group.
static inline unsigned thread_of(const Warp *warp, unsigned lane) {
    return warp->index * WARP_SIZE + lane;
}

static inline ThreadId thread_id(const Warp *warp, unsigned lane) {
    const uint32_t *index = warp->group->index;
    return (ThreadId){{index[0], index[1], index[2]}, thread_of(warp, lane), true};
}

// Call this before anything that must happen in the order of the groups.
static inline bool group_take_turn(Group *group) {
    if (group->await_turn && !group->await_turn(group))
        return false;
    group->await_turn = NULL;
    return true;
}

// One load, store or atomic, by the lanes whose addresses lie in one array.
typedef struct {
    const Warp *warp;
    const Path *path;
    const Instruction *instruction;
    Region region;
    uint8_t *bytes;       // The array's contents. A private array's are lane 0's.
    uint32_t lane_stride; // The distance between two lanes' private arrays. Otherwise 0.
    uint32_t size;        // The bytes that each lane accesses.
    Lanes lanes;
    bool continues; // Other lanes of the same instruction came before, with another array.
    uint64_t offsets[WARP_SIZE]; // In bytes. Those of `lanes` are in bounds.
} Access;

// One shuffle, vote, match or __syncwarp.
typedef struct {
    const Warp *warp;
    const Path *path; // The lanes may be on several paths, and this is one of them.
    Lanes lanes;
    uint32_t masks[WARP_SIZE];   // The lanes that each one names.
    uint32_t sources[WARP_SIZE]; // In a shuffle: the lane that each one reads.
    Lanes undefined;             // The lanes whose source takes no part.
    const uint32_t *results;     // What each lane gets.
} Meeting;

// Follows one group at a time. Any function may be NULL. One that returns false stops the group,
// and has set its fault if there is one.
struct Observer {
    unsigned watch_flags; // The instructions that `instruction` is called for.
    void (*begin_group)(Observer *, Group *);
    // `lanes` are those of the path whose guard is true. Here false only ends the warp's turn, and
    // the instruction comes again in its next one.
    bool (*instruction)(Observer *, const Warp *, const Path *, Lanes lanes);
    bool (*access)(Observer *, const Access *); // Before it takes place.
    bool (*fence)(Observer *, const Warp *, Lanes, FenceScope);
    bool (*collective)(Observer *, const Meeting *);
    // Every thread is waiting at a barrier or has exited. `fences` has the FENCE_ flags.
    bool (*barrier)(Observer *, Group *, unsigned fences);
    void (*free)(Observer *);
    // Each warp of the group is about to get a turn.
    bool (*begin_round)(Observer *, Group *);
    // With this, a lane whose access is out of bounds or misaligned is no fault. It reads zeros, or
    // writes nothing. `access` has no region if the address lies in none.
    void (*stray_access)(Observer *, const Access *, unsigned lane, uint64_t address);
};

#endif
