#include "user/sketch_actions.h"

#include <string.h>

static void bind_buffer(Declaration *declaration, const Action *action, Binding *binding) {
    const Formal *formal = binding->formal;
    binding->kind = GETS_BUFFER;
    binding->buffer = declaration_buffer(declaration);
    if (binding->buffer && binding->type != KS_STRUCT &&
        binding->type != binding->buffer->declared.type)
        phrase_refuse(&declaration->phrase, "kernel %s takes '%s *%s', but '%s' is a buffer of %s",
                      action->kernel.name, formal->type_text, formal->name,
                      binding->buffer->declared.name, type_name(binding->buffer->declared.type));
}

static void bind_numbers(Declaration *declaration, const Action *action, Binding *binding) {
    Phrase *phrase = &declaration->phrase;
    const Formal *formal = binding->formal;
    binding->kind = GETS_NUMBERS;
    if (binding->type == KS_STRUCT) {
        phrase_refuse(phrase,
                      "kernel %s takes '%s %s', and a sketch can give only buffers, numbers "
                      "and vectors",
                      action->kernel.name, formal->type_text, formal->name);
    } else if (binding->lanes == 1) {
        binding->formulas[0] = declaration_formula(declaration);
    } else {
        phrase_needs(phrase, "{");
        for (uint32_t lane = 0; lane < binding->lanes && (lane == 0 || phrase_takes(phrase, ","));
             lane++)
            binding->formulas[lane] = declaration_formula(declaration);
        phrase_needs(phrase, "}");
    }
}

static void bind_given(Declaration *declaration, const Action *action, Binding *binding) {
    Phrase *phrase = &declaration->phrase;
    if (binding->kind == GETS_RANDOM) {
        phrase_name(phrase, "any name for the random key");
    } else if (binding->kind == GETS_LOCAL) {
        phrase_needs(phrase, "local");
        binding->formulas[0] = declaration_formula(declaration);
    } else {
        (binding->formal->is_pointer ? bind_buffer : bind_numbers)(declaration, action, binding);
    }
}

// The built-in names stand for whole numbers. As floats, these may well be a time step or a
// length of the kernel's own.
static void check_meaning(Declaration *declaration, const Action *action, const Binding *binding) {
    const Sketch *sketch = declaration->sketch;
    const char *name = binding->formal->name;
    const bool is_step = g_str_equal(name, "step");
    if (binding->formal->is_pointer || !type_is_float(binding->type) ||
        !g_strv_contains(KS_NAMES("step", "width", "height", "depth"), name) ||
        sketch_param(sketch, name) || g_hash_table_contains(sketch->macros, name))
        return;
    phrase_refuse(&declaration->phrase,
                  "kernel %s takes '%s %s'; which is meant? For a value of your own, declare '//: "
                  "param %s = 0.1'. For %s, make it an int, or list the arguments, as in %s(a, %s)",
                  action->kernel.name, binding->formal->type_text, name, name,
                  is_step ? "the number of steps done" : "the launch's number of items",
                  action->kernel.name, name);
}

// As if the argument's own name had been written for it.
static void bind_by_name(Declaration *declaration, const Action *action, Binding *binding) {
    Phrase *phrase = &declaration->phrase;
    const Formal *formal = binding->formal;
    if (binding->kind == GETS_RANDOM || binding->kind == GETS_LOCAL || phrase->error)
        return;
    Amount unused;
    const bool is_known =
        formal->is_pointer
            ? sketch_buffer(declaration->sketch, formal->name) != NULL
            : binding->lanes == 1 && scope_lookup(&declaration->scope, formal->name, &unused);
    if (!is_known && (formal->is_pointer || binding->type != KS_STRUCT))
        phrase_refuse(phrase,
                      "kernel %s (%s) takes '%s', and no %s has that name; declare one, or "
                      "list the arguments, as in %s(a, b)",
                      action->kernel.name, action->signature->place, formal->name,
                      formal->is_pointer ? "buffer" : "parameter", action->kernel.name);
    check_meaning(declaration, action, binding);
    const char *rest = phrase->at;
    phrase->at = phrase->error ? "" : formal->name;
    bind_given(declaration, action, binding);
    phrase->at = phrase->error ? "" : rest;
}

static void bind_all(Declaration *declaration, Action *action) {
    Phrase *phrase = &declaration->phrase;
    const GArray *formals = action->signature->formals;
    const bool are_listed = phrase_takes(phrase, "(");
    if (formals->len > MAX_ARGUMENTS)
        phrase_refuse(phrase, "a kernel may take %d arguments", MAX_ARGUMENTS);
    for (unsigned i = 0; i < formals->len && !phrase->error; i++) {
        const Formal *formal = &g_array_index(formals, Formal, i);
        Binding *binding = &action->bindings[i];
        binding->formal = formal;
        binding->type = sketch_type(declaration->sketch, formal->type_text, &binding->lanes);
        binding->kind = formal->is_local                             ? GETS_LOCAL
                        : g_str_equal(formal->type_text, "KsRandom") ? GETS_RANDOM
                                                                     : GETS_NUMBERS;
        if (formal->is_local && binding->type == KS_STRUCT)
            phrase_refuse(phrase, "local memory of '%s' has to be declared inside the kernel",
                          formal->type_text);
        if (are_listed && phrase_takes(phrase, ")"))
            phrase_refuse(phrase, "kernel %s (%s) takes %u arguments, but its launch gives %u",
                          action->kernel.name, action->signature->place, formals->len, i);
        if (are_listed && i > 0)
            phrase_needs(phrase, ",");
        (are_listed ? bind_given : bind_by_name)(declaration, action, binding);
    }
    if (are_listed && (phrase_takes(phrase, ",") || (formals->len == 0 && *phrase->at != ')')))
        phrase_refuse(phrase, "kernel %s (%s) takes only %u arguments, but its launch gives more",
                      action->kernel.name, action->signature->place, formals->len);
    if (are_listed)
        phrase_needs(phrase, ")");
}

static void read_sizes(Declaration *declaration, Formula sizes[3]) {
    for (int axis = 0; axis < 3 && (axis == 0 || phrase_takes(&declaration->phrase, ",")); axis++)
        sizes[axis] = declaration_formula(declaration);
}

static void refuse_kernel(Declaration *declaration, const char *name) {
    const GPtrArray *signatures = declaration->sketch->source->signatures;
    g_autoptr(GString) known = g_string_new(NULL);
    for (unsigned i = 0; i < signatures->len; i++)
        g_string_append_printf(known, "%s %s", i > 0 ? "," : "; it has",
                               ((Signature *)signatures->pdata[i])->name);
    if (signatures->len == 0 && strstr(declaration->sketch->source->text, "__global__"))
        g_string_append(known, "; the name of a file in CUDA C ends with .cu");
    phrase_refuse(&declaration->phrase, "the file has no kernel '%s'%s", name, known->str);
}

// KERNEL[(ARGUMENT, ...)] [over X[, Y[, Z]]] [group X[, Y[, Z]]] [shared BYTES]
static void read_launch(Declaration *declaration, Action *action, const char *name) {
    Phrase *phrase = &declaration->phrase;
    action->signature = source_find(declaration->sketch->source, name);
    if (!action->signature) {
        refuse_kernel(declaration, name);
        return;
    }
    action->kernel = (KsKernel){&declaration->sketch->program, action->signature->name};
    action->axes = axes_used_by(declaration->sketch->tokens, action->signature);
    declaration->scope.grid = &(KsGrid){{1, 1, 1}};
    declaration->scope.stroke = action->occasion == AT_DRAG ? &(KsStroke){0} : NULL;
    bind_all(declaration, action);
    declaration->scope.grid = NULL;
    declaration->scope.stroke = NULL;
    if (phrase_takes(phrase, "over"))
        read_sizes(declaration, action->over);
    if (phrase_takes(phrase, "group"))
        read_sizes(declaration, action->group);
    if (phrase_takes(phrase, "shared"))
        action->shared = declaration_formula(declaration);
}

void declare_action(Declaration *declaration, Occasion occasion) {
    Sketch *sketch = declaration->sketch;
    Phrase *phrase = &declaration->phrase;
    if (sketch->action_count == MOST_ACTIONS) {
        phrase_refuse(phrase, "a sketch may have %d launches, swaps and clears", MOST_ACTIONS);
        return;
    }
    Action *action = &sketch->actions[sketch->action_count++];
    *action = (Action){OPERATION_LAUNCH, occasion, declaration->line};
    const Word name = phrase_name(phrase, "a kernel's name");
    const bool is_kernel = source_find(sketch->source, name.text) != NULL;
    if (!is_kernel && (names_match(name.text, "swap") || names_match(name.text, "clear"))) {
        action->kind = names_match(name.text, "swap") ? OPERATION_SWAP : OPERATION_CLEAR;
        action->buffers[0] = declaration_buffer(declaration);
        if (action->kind == OPERATION_SWAP) {
            phrase_takes(phrase, ",");
            action->buffers[1] = declaration_buffer(declaration);
        }
    } else {
        read_launch(declaration, action, name.text);
    }
    sketch->used[occasion != AT_START] |= declaration->scope.used;
    sketch->step_uses_seed |= occasion == AT_STEP && declaration->scope.uses_seed;
}
