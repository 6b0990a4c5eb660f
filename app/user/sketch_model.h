// A sketch after its declarations have been read: its parameters, buffers, actions and views. The
// parsers fill this in, and the callbacks of sketch_run.c carry it out.
#ifndef USER_SKETCH_MODEL_H
#define USER_SKETCH_MODEL_H

#include "core/run.h"
#include "user/expression.h"
#include "user/sketch_axes.h"

enum { MAX_PARAMS = 48, MAX_BUFFERS = 32, MAX_ACTIONS = 64, MAX_VIEWS = 16, MAX_LANES = 16 };
enum { MAX_EXPANDED = 4096 }; // Bytes of macros in one line, as a few can stand for billions.

// A formula is the text of a sum, which is worked out whenever it is needed.
typedef const char *Expression;

typedef struct {
    KsBuffer declared;
    uint32_t lanes; // Of a vector type. They are one more dimension, unless there is only one.
    size_t rank;
    Expression sizes[KS_MAX_RANK];
    const char *written; // The sizes as they were typed.
    unsigned line;
} SketchBuffer;

// What one of a kernel's arguments gets.
typedef struct {
    enum { GETS_BUFFER, GETS_NUMBERS, GETS_LOCAL, GETS_RANDOM } kind;
    const KernelParameter *parameter;
    const SketchBuffer *buffer;
    KsType type; // Of the numbers, or of local memory's elements. With the next.
    uint32_t lanes;
    Expression expressions[MAX_LANES]; // For local memory, the count, or NULL for one to an item.
} Binding;

typedef enum { AT_START, AT_STEP, AT_DRAG } Trigger;

typedef struct {
    OperationKind kind; // A launch, a clear or a swap.
    Trigger trigger;
    unsigned line;
    const SketchBuffer *buffers[2];

    KsKernel kernel;
    const Signature *signature;
    Binding bindings[MAX_ARGUMENTS];
    Expression over[3], group[3], shared; // NULL where they are left out.
    AxesUsed axes;
} Action;

typedef struct {
    const SketchBuffer *buffer;
    enum { AS_HEAT_MAP, AS_COLOURS, AS_DOTS } form;
    uint32_t component;
    Expression low, high; // NULL for an automatic range.
    bool is_log;
} SketchView;

typedef struct Sketch {
    KsSim sim; // First, so that a callback can find the rest.
    KsProgram program;
    KsRung rung;
    KsPreset preset;
    Source *source;
    GArray *tokens;     // Those of its text that the compiler may read.
    const char *shown;  // The file's name in messages.
    GStringChunk *text; // All the strings.
    GHashTable *macros; // Name to text, of each #define and typedef.

    KsParam params[MAX_PARAMS]; // Each has eight bytes of the scene's struct.
    const KsBuffer *buffer_list[MAX_BUFFERS];
    SketchBuffer buffers[MAX_BUFFERS];
    KsObservable observables[MAX_BUFFERS];
    const KsBuffer *observed[MAX_BUFFERS];
    uint64_t
        used[2]; // A bit for each parameter that the start uses, and for each that the rest do.
    bool step_uses_seed;
    size_t action_count, view_count;
    Action actions[MAX_ACTIONS];
    SketchView views[MAX_VIEWS];
    const char *view_names[MAX_VIEWS + 1];
} Sketch;

// What the names in a formula stand for. Without a scene, parameters have their defaults.
typedef struct {
    const Sketch *sketch;
    const Scene *scene;
    uint64_t step;
    const KsGrid *grid;     // Gives `width`, `height`, `depth` and `count`. Or NULL.
    const KsStroke *stroke; // Gives `x`, `y` and `radius`. Or NULL.
    uint64_t used;          // A bit for each parameter that has been looked up.
    bool uses_seed;
    unsigned depth;
    size_t expanded; // Bytes of macros so far.
} Scope;

// Looks up a name in an expression. Its context is a Scope.
Lookup scope_lookup;

// Each returns NULL if the sketch has none of that name.
const KsParam *sketch_param(const Sketch *sketch, const char *name);
const SketchBuffer *sketch_buffer(const Sketch *sketch, const char *name);

// Takes ownership of `text`, which may be NULL, and returns a copy that lasts as long as the
// sketch.
const char *sketch_keep(Sketch *sketch, char *text);

// Reads the name of a type: "float4" is KS_F32 with four lanes. KS_STRUCT if it is neither a number
// nor a vector of numbers.
KsType sketch_type(const Sketch *sketch, const char *text, uint32_t *lanes);

#endif
