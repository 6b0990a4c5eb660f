#include "user/sketch_actions.h"

#include <string.h>

static void bind_buffer(Declaration *declaration, const Action *action, Binding *binding) {
    const KernelParameter *parameter = binding->parameter;
    binding->kind = BIND_BUFFER;
    binding->buffer = declaration_buffer(declaration);
    if (binding->buffer && binding->type != KS_STRUCT &&
        binding->type != binding->buffer->declared.type)
        parser_refuse(&declaration->parser, "kernel %s takes '%s *%s', but '%s' is a buffer of %s",
                      action->kernel.name, parameter->type_text, parameter->name,
                      binding->buffer->declared.name, type_name(binding->buffer->declared.type));
}

static void bind_numbers(Declaration *declaration, const Action *action, Binding *binding) {
    LineParser *parser = &declaration->parser;
    const KernelParameter *parameter = binding->parameter;
    binding->kind = BIND_NUMBERS;
    if (binding->type == KS_STRUCT) {
        parser_refuse(parser,
                      "kernel %s takes '%s %s', and a sketch can give only buffers, numbers "
                      "and vectors",
                      action->kernel.name, parameter->type_text, parameter->name);
    } else if (binding->lanes == 1) {
        binding->expressions[0] = declaration_expression(declaration);
    } else {
        parser_expect(parser, "{");
        for (uint32_t lane = 0; lane < binding->lanes && (lane == 0 || parser_accept(parser, ","));
             lane++)
            binding->expressions[lane] = declaration_expression(declaration);
        parser_expect(parser, "}");
    }
}

static void bind_given(Declaration *declaration, const Action *action, Binding *binding) {
    LineParser *parser = &declaration->parser;
    if (binding->kind == BIND_RANDOM) {
        parser_name(parser, "any name for the random key");
    } else if (binding->kind == BIND_LOCAL) {
        parser_expect(parser, "local");
        binding->expressions[0] = declaration_expression(declaration);
    } else {
        (binding->parameter->is_pointer ? bind_buffer : bind_numbers)(declaration, action, binding);
    }
}

// The built-in names stand for whole numbers. A float argument with such a name is ambiguous, as it
// may well be a time step or a length of the kernel's own.
static void check_not_ambiguous(Declaration *declaration, const Action *action,
                                const Binding *binding) {
    const Sketch *sketch = declaration->sketch;
    const char *name = binding->parameter->name;
    const bool is_step = g_str_equal(name, "step");
    if (binding->parameter->is_pointer || !type_is_float(binding->type) ||
        !g_strv_contains(KS_NAMES("step", "width", "height", "depth"), name) ||
        sketch_param(sketch, name) || g_hash_table_contains(sketch->macros, name))
        return;
    parser_refuse(&declaration->parser,
                  "kernel %s takes '%s %s'; which is meant? For a value of your own, declare '//: "
                  "param %s = 0.1'. For %s, make it an int, or list the arguments, as in %s(a, %s)",
                  action->kernel.name, binding->parameter->type_text, name, name,
                  is_step ? "the number of steps done" : "the launch's number of items",
                  action->kernel.name, name);
}

// Binds an argument as if the launch had listed the argument's own name for it.
static void bind_by_name(Declaration *declaration, const Action *action, Binding *binding) {
    LineParser *parser = &declaration->parser;
    const KernelParameter *parameter = binding->parameter;
    if (binding->kind == BIND_RANDOM || binding->kind == BIND_LOCAL || parser->error)
        return;
    ExpressionValue unused;
    const bool is_known =
        parameter->is_pointer
            ? sketch_buffer(declaration->sketch, parameter->name) != NULL
            : binding->lanes == 1 && scope_lookup(&declaration->scope, parameter->name, &unused);
    if (!is_known && (parameter->is_pointer || binding->type != KS_STRUCT))
        parser_refuse(parser,
                      "kernel %s (%s) takes '%s', and no %s has that name; declare one, or "
                      "list the arguments, as in %s(a, b)",
                      action->kernel.name, action->signature->place, parameter->name,
                      parameter->is_pointer ? "buffer" : "parameter", action->kernel.name);
    check_not_ambiguous(declaration, action, binding);
    const char *rest = parser->at;
    parser->at = parser->error ? "" : parameter->name;
    bind_given(declaration, action, binding);
    parser->at = parser->error ? "" : rest;
}

static void bind_all(Declaration *declaration, Action *action) {
    LineParser *parser = &declaration->parser;
    const GArray *parameters = action->signature->parameters;
    const bool are_listed = parser_accept(parser, "(");
    if (parameters->len > MAX_ARGUMENTS)
        parser_refuse(parser, "a kernel may take %d arguments", MAX_ARGUMENTS);
    for (unsigned i = 0; i < parameters->len && !parser->error; i++) {
        const KernelParameter *parameter = &g_array_index(parameters, KernelParameter, i);
        Binding *binding = &action->bindings[i];
        binding->parameter = parameter;
        binding->type = sketch_type(declaration->sketch, parameter->type_text, &binding->lanes);
        binding->kind = parameter->is_local                             ? BIND_LOCAL
                        : g_str_equal(parameter->type_text, "KsRandom") ? BIND_RANDOM
                                                                        : BIND_NUMBERS;
        if (parameter->is_local && binding->type == KS_STRUCT)
            parser_refuse(parser, "local memory of '%s' has to be declared inside the kernel",
                          parameter->type_text);
        if (are_listed && parser_accept(parser, ")"))
            parser_refuse(parser, "kernel %s (%s) takes %u arguments, but its launch gives %u",
                          action->kernel.name, action->signature->place, parameters->len, i);
        if (are_listed && i > 0)
            parser_expect(parser, ",");
        (are_listed ? bind_given : bind_by_name)(declaration, action, binding);
    }
    if (are_listed && (parser_accept(parser, ",") || (parameters->len == 0 && *parser->at != ')')))
        parser_refuse(parser, "kernel %s (%s) takes only %u arguments, but its launch gives more",
                      action->kernel.name, action->signature->place, parameters->len);
    if (are_listed)
        parser_expect(parser, ")");
}

static void read_sizes(Declaration *declaration, Expression sizes[3]) {
    for (int axis = 0; axis < 3 && (axis == 0 || parser_accept(&declaration->parser, ",")); axis++)
        sizes[axis] = declaration_expression(declaration);
}

static void refuse_kernel(Declaration *declaration, const char *name) {
    const GPtrArray *signatures = declaration->sketch->source->signatures;
    g_autoptr(GString) known = g_string_new(NULL);
    for (unsigned i = 0; i < signatures->len; i++)
        g_string_append_printf(known, "%s %s", i > 0 ? "," : "; it has",
                               ((Signature *)signatures->pdata[i])->name);
    if (signatures->len == 0 && strstr(declaration->sketch->source->text, "__global__"))
        g_string_append(known, "; the name of a file in CUDA C ends with .cu");
    parser_refuse(&declaration->parser, "the file has no kernel '%s'%s", name, known->str);
}

// KERNEL[(ARGUMENT, ...)] [over X[, Y[, Z]]] [group X[, Y[, Z]]] [shared BYTES]
static void read_launch(Declaration *declaration, Action *action, const char *name) {
    LineParser *parser = &declaration->parser;
    action->signature = source_find(declaration->sketch->source, name);
    if (!action->signature) {
        refuse_kernel(declaration, name);
        return;
    }
    action->kernel = (KsKernel){&declaration->sketch->program, action->signature->name};
    action->axes = axes_used_by(declaration->sketch->tokens, action->signature);
    declaration->scope.grid = &(KsGrid){{1, 1, 1}};
    declaration->scope.stroke = action->trigger == AT_DRAG ? &(KsStroke){0} : NULL;
    bind_all(declaration, action);
    declaration->scope.grid = NULL;
    declaration->scope.stroke = NULL;
    if (parser_accept(parser, "over"))
        read_sizes(declaration, action->over);
    if (parser_accept(parser, "group"))
        read_sizes(declaration, action->group);
    if (parser_accept(parser, "shared"))
        action->shared = declaration_expression(declaration);
}

void declare_action(Declaration *declaration, Trigger trigger) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    if (sketch->action_count == MAX_ACTIONS) {
        parser_refuse(parser, "a sketch may have %d launches, swaps and clears", MAX_ACTIONS);
        return;
    }
    Action *action = &sketch->actions[sketch->action_count++];
    *action = (Action){OPERATION_LAUNCH, trigger, declaration->line};
    const ShortString name = parser_name(parser, "a kernel's name");
    const bool is_kernel = source_find(sketch->source, name.text) != NULL;
    if (!is_kernel && (names_match(name.text, "swap") || names_match(name.text, "clear"))) {
        action->kind = names_match(name.text, "swap") ? OPERATION_SWAP : OPERATION_CLEAR;
        action->buffers[0] = declaration_buffer(declaration);
        if (action->kind == OPERATION_SWAP) {
            parser_accept(parser, ",");
            action->buffers[1] = declaration_buffer(declaration);
        }
    } else {
        read_launch(declaration, action, name.text);
    }
    sketch->used[trigger != AT_START] |= declaration->scope.used;
    sketch->step_uses_seed |= trigger == AT_STEP && declaration->scope.uses_seed;
}
