// What the files that read and run a sketch have in common.
#ifndef GUEST_SKETCH_PARTS_H
#define GUEST_SKETCH_PARTS_H

#include "engine/run.h"
#include "guest/phrase.h"
#include "guest/sketch.h"

enum { MOST_PARAMS = 48, MOST_BUFFERS = 32, MOST_ACTIONS = 64, MOST_VIEWS = 16, MOST_LANES = 16 };
enum { MOST_EXPANDED = 4096 }; // Bytes of macros in one line, as a few can stand for billions.

// A formula is the text of a sum, which is worked out whenever it is needed.
typedef const char *Formula;

typedef struct {
    KsBuffer declared;
    uint32_t lanes; // Of a vector type. They are one more dimension, unless there is only one.
    size_t rank;
    Formula sizes[KS_MAX_RANK];
    const char *written; // The sizes as they were typed.
    unsigned line;
} SketchBuffer;

// What one of a kernel's arguments gets.
typedef struct {
    enum { GETS_BUFFER, GETS_NUMBERS, GETS_LOCAL, GETS_RANDOM } kind;
    const Formal *formal;
    const SketchBuffer *buffer;
    KsType type; // Of the numbers, or of local memory's elements. With the next.
    uint32_t lanes;
    Formula formulas[MOST_LANES]; // For local memory, the count, or NULL for one to an item.
} Binding;

// The axes along which a kernel asks for its index, a bit for each.
typedef struct {
    unsigned surely;  // By a plain number, in its body or in a function or a macro that it uses.
    unsigned perhaps; // Or by an argument that is no plain number.
    bool asks_size;   // It asks how many items there are.
} AxesUsed;

typedef enum { AT_START, AT_STEP, AT_DRAG } Occasion;

typedef struct {
    OperationKind kind; // A launch, a clear or a swap.
    Occasion occasion;
    unsigned line;
    const SketchBuffer *buffers[2];

    KsKernel kernel;
    const Signature *signature;
    Binding bindings[MAX_ARGUMENTS];
    Formula over[3], group[3], shared; // NULL where they are left out.
    AxesUsed axes;
} Action;

typedef struct {
    const SketchBuffer *buffer;
    enum { AS_HEAT_MAP, AS_COLOURS, AS_DOTS } form;
    uint32_t component;
    Formula low, high; // NULL for an automatic range.
    bool is_log;
} SketchView;

struct Sketch {
    KsSim sim; // First, so that a callback can find the rest.
    KsProgram program;
    KsRung rung;
    KsPreset preset;
    Source *source;
    GArray *tokens;     // Those of its text that the compiler may read.
    const char *shown;  // The file's name in messages.
    GStringChunk *text; // All the strings.
    GHashTable *macros; // Name to text, of each #define and typedef.

    KsParam params[MOST_PARAMS]; // Each has eight bytes of the scene's struct.
    const KsBuffer *buffer_list[MOST_BUFFERS];
    SketchBuffer buffers[MOST_BUFFERS];
    KsObservable observables[MOST_BUFFERS];
    const KsBuffer *observed[MOST_BUFFERS];
    uint64_t
        used[2]; // A bit for each parameter that the start uses, and for each that the rest do.
    bool step_uses_seed;
    size_t action_count, view_count;
    Action actions[MOST_ACTIONS];
    SketchView views[MOST_VIEWS];
    const char *view_names[MOST_VIEWS + 1];
};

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

// From sketch_run.c.
Lookup scope_lookup;
void sketch_set_callbacks(KsSim *sim);
const KsParam *sketch_param(const Sketch *sketch, const char *name);
const SketchBuffer *sketch_buffer(const Sketch *sketch, const char *name);

// One declaration, while it is being read.
typedef struct {
    Sketch *sketch;
    Phrase phrase;
    Scope scope;
    unsigned line;
} Declaration;

// From sketch_read.c. The first takes the text, and keeps it as long as the sketch.
const char *sketch_keep(Sketch *sketch, char *text);
Formula declaration_formula(Declaration *declaration);
const SketchBuffer *declaration_buffer(Declaration *declaration);
KsParam *declaration_add_param(Declaration *declaration, KsParam param);

// From sketch_data.c. "float4" has four lanes. KS_STRUCT if it is no number or vector of them.
KsType sketch_type(const Sketch *sketch, const char *text, uint32_t *lanes);
void declare_param(Declaration *declaration);
void declare_buffer(Declaration *declaration, KsRole role);
void declare_view(Declaration *declaration);

// From sketch_axes.c.
AxesUsed axes_used_by(const GArray *tokens, const Signature *kernel);

// From sketch_actions.c.
void declare_action(Declaration *declaration, Occasion occasion);

#endif
