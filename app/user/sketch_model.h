// A sketch after its declarations have been read: its parameters, buffers, actions and views. The
// parsers fill this in, and the callbacks of sketch_run.c carry it out.
#ifndef USER_SKETCH_MODEL_H
#define USER_SKETCH_MODEL_H

#include "core/run.h"
#include "user/expression.h"
#include "user/sketch_axes.h"

enum { MAX_PARAMS = 48, MAX_BUFFERS = 32, MAX_ACTIONS = 64, MAX_VIEWS = 16, MAX_LANES = 16 };
enum { MAX_RUNGS = 16, MAX_PRESETS = 9, MAX_LOOP_DEPTH = 4, EVERY_RUNG = -1 };

// The limit on the expanded macros of one line, as a few nested macros can expand to gigabytes.
enum { MAX_EXPANDED_BYTES = 4096 };

// The text of an arithmetic expression, which is evaluated whenever its value is needed.
typedef const char *Expression;

typedef struct {
    // These two come first, as in a StructBuffer. `layout` is NULL unless its elements are structs.
    KsBuffer declared;
    const StructLayout *layout;
    uint32_t lanes; // The numbers in a vector or a struct. Above 1, it is one more dimension.
    size_t rank;
    Expression sizes[KS_MAX_RANK];
    const char *written; // The sizes as they were typed.
    unsigned line;
    Expression
        random[3];  // The range of the numbers that it starts with, and their spacing. Or NULL.
    bool is_answer; // An assignment compares it.
} SketchBuffer;

// What a launch passes for one of the kernel's arguments.
typedef struct {
    enum { BIND_BUFFER, BIND_NUMBERS, BIND_STRUCT, BIND_LOCAL, BIND_RANDOM } kind;
    const KernelParameter *parameter;
    const SketchBuffer *buffer;
    KsType type;                // The type of the numbers, or of local memory's elements.
    uint32_t lanes;             // The length of that type, if it is a vector. Otherwise 1.
    const StructLayout *layout; // For a struct, and for local memory of structs.
    // The value of each lane, or of each number of a struct. For local memory, the first is the
    // number of elements, or NULL for one element per work item.
    Expression expressions[MAX_STRUCT_NUMBERS];
} Binding;

// The callback in which an action runs.
typedef enum { AT_START, AT_STEP, AT_DRAG } Trigger;

typedef enum { ACTION_LAUNCH, ACTION_CLEAR, ACTION_SWAP, ACTION_LOOP, ACTION_END } ActionKind;

// The two lines of a loop each have one of these. Any part may be NULL.
typedef struct {
    const char *variable;
    Expression first, condition, next; // The variable's first value, and the one after this.
    bool is_whole;
    size_t other; // The index of the other line's action.
} Loop;

// One `start`, `step`, `check` or `drag` line.
typedef struct {
    ActionKind kind;
    Trigger trigger;
    unsigned line;
    int rung;           // Or EVERY_RUNG.
    bool is_check;      // It is a `check` line, which is part of every step.
    unsigned depth;     // How many loops it is in.
    bool reads_buffers; // Its expressions do, so the launches before it must be done.
    Loop loop;
    const SketchBuffer *buffers[2]; // The buffer of a clear, or the two of a swap.

    KsKernel kernel;
    const Signature *signature;
    Binding *bindings;                    // One for each of the kernel's parameters.
    Expression over[3], group[3], shared; // NULL where they are left out.
    AxesUsed axes;
} Action;

// One `view` line.
typedef struct {
    const SketchBuffer *buffer;
    enum { AS_HEAT_MAP, AS_COLOURS, AS_DOTS } form;
    const char *name;
    StructNumber number;  // The one to show of each vector or struct.
    Expression low, high; // NULL for an automatic range.
    bool is_log;
} SketchView;

// One `case` or `limit` line of an assignment.
typedef struct {
    const char *name;
    double points;
    const char *help; // NULL for a case.
    const char *text; // A case's settings and files, or a limit's condition.
    unsigned line;
} SketchTest;

typedef struct Sketch {
    KsSim sim; // This comes first, so that a callback can cast its KsSim to the Sketch.
    KsProgram program;
    KsRung rungs[MAX_RUNGS];
    bool has_ladder; // It declares its rungs.
    KsPreset presets[MAX_PRESETS];
    Expression work;             // What a step does, in the unit of its rate. Or NULL.
    const KsParam *check_switch; // The parameter `check`, if it has such lines. Otherwise NULL.
    Expression assertion;        // Or NULL.
    unsigned assertion_line;
    RecordedTimes recorded_times;
    SketchTest tests[MAX_TESTS];
    size_t test_count;
    uint64_t max_instructions; // For a submission, in each case. 0 for the default.
    Source *source;
    GArray *tokens; // The source's tokens, without those that conditional compilation leaves out.
    const char *shown;  // The file's name in messages.
    bool is_secondary;  // It is one of a tour's further sketches.
    GPtrArray *layouts; // The storage for its StructLayouts.
    GStringChunk *text; // The storage for all of the sketch's strings.
    GHashTable *macros; // Maps the name of each #define and typedef to its text.

    KsParam params[MAX_PARAMS]; // Each parameter has eight bytes of the scene's struct.
    const KsBuffer *buffer_list[MAX_BUFFERS];
    SketchBuffer buffers[MAX_BUFFERS];
    KsObservable observables[MAX_BUFFERS];
    const KsBuffer *observed[MAX_BUFFERS]; // The result buffer behind each observable.
    // A bit for each parameter that is used: in [0] by `start`, and in [1] by `step` or `drag`.
    uint64_t used[2];
    bool step_uses_seed;
    Expression finish; // The condition under which it has finished, or NULL.
    bool finish_reads_results;
    size_t open_loops[MAX_LOOP_DEPTH]; // While it is read: the actions that begin the loops round a
                                       // line.
    unsigned open_loop_count;
    size_t action_count, view_count;
    Action actions[MAX_ACTIONS];
    SketchView views[MAX_VIEWS];
    const char *view_names[MAX_VIEWS + 1];
} Sketch;

// The variables of the loops round a line, from the outermost in.
typedef struct {
    const char *names[MAX_LOOP_DEPTH]; // NULL for a loop without one.
    ExpressionValue values[MAX_LOOP_DEPTH];
} LoopVariables;

// What the names in an expression stand for. Without a scene, parameters have their defaults.
typedef struct {
    const Sketch *sketch;
    const Scene *scene;
    uint64_t step;
    const KsGrid *grid;     // Gives `width`, `height`, `depth` and `count`. Or NULL.
    const KsStroke *stroke; // Gives `x`, `y` and `radius`. Or NULL.
    uint64_t used;          // A bit for each parameter that has been looked up.
    bool uses_seed;
    LoopVariables variables;
    bool may_read_buffers; // The name of a buffer with one number stands for that,
    KsRun *run;            // which is read from this run. Without one it is 0.
    bool has_read_buffers, has_read_results;
    unsigned depth;             // How many macros are being expanded, one within another.
    size_t expanded;            // The bytes of macros that have been expanded so far.
    const char *ambiguous_name; // A name that was used, and is both built in and a buffer.
} Scope;

// Looks up a name in an expression. Its context is a Scope.
Lookup scope_lookup;

// Evaluates an expression that has been read without an error.
ExpressionValue scope_value(Scope scope, Expression expression);

static inline double scope_evaluate(Scope scope, Expression expression) {
    return scope_value(scope, expression).value;
}

// Returns the sketch's parameter with that name, or NULL.
const KsParam *sketch_param(const Sketch *sketch, const char *name);

// Returns the sketch's buffer with that name, or NULL.
const SketchBuffer *sketch_buffer(const Sketch *sketch, const char *name);

// Whether the `check` lines and the assertion are to run with these settings.
bool sketch_checks(const Sketch *sketch, const Scene *scene);

// Frees `text`, and returns a copy that lasts as long as the sketch. NULL gives NULL.
const char *sketch_intern(Sketch *sketch, char *text);

// Parses the name of a type: "float4" is KS_F32 with four lanes. Returns KS_STRUCT if it is neither
// a number nor a vector of numbers.
KsType sketch_type(const Sketch *sketch, const char *text, uint32_t *lanes);

#endif
