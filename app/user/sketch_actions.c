#include "user/sketch_actions.h"
#include "user/sketch_control.h"
#include "user/sketch_structs.h"

#include <string.h>

static void bind_buffer(Declaration *declaration, const Action *action, Binding *binding) {
    const KernelParameter *parameter = binding->parameter;
    const SketchBuffer *buffer = binding->buffer = declaration_buffer(declaration);
    if (buffer && parameter->is_image &&
        (buffer->rank != 2 || buffer->lanes == 3 || buffer->lanes > 4 || buffer->declared.is_raw ||
         type_size(buffer->declared.type) > 4))
        parser_refuse(&declaration->parser,
                      "kernel %s takes the image '%s', so '%s' needs two sizes, and 1, 2 or 4 "
                      "numbers of up to 32 bits in a pixel, as in 'float4 %s[480][640]'",
                      action->kernel.name, parameter->name, buffer->declared.name,
                      buffer->declared.name);
    if (binding->buffer && binding->type != KS_STRUCT && !binding->buffer->declared.is_raw &&
        binding->type != binding->buffer->declared.type)
        parser_refuse(&declaration->parser, "kernel %s takes '%s *%s', but '%s' is a buffer of %s",
                      action->kernel.name, parameter->type_text, parameter->name,
                      binding->buffer->declared.name, type_name(binding->buffer->declared.type));
}

static bool is_only_built_in(const Sketch *sketch, const char *name) {
    return g_strv_contains(KS_NAMES("step", "width", "height", "depth"), name) &&
           !sketch_param(sketch, name) && !g_hash_table_contains(sketch->macros, name);
}

// The numbers are taken in order, so any inner braces are only for the reader.
static void bind_struct(Declaration *declaration, Binding *binding) {
    LineParser *parser = &declaration->parser;
    parser_expect(parser, "{");
    uint32_t count = 0;
    for (int depth = 1; depth > 0 && binding->layout && !parser->error;) {
        while (parser_accept(parser, "{"))
            depth++;
        if (count == binding->layout->count)
            parser_refuse(parser, "struct %s has only %u numbers", binding->parameter->type_text,
                          count);
        else
            binding->expressions[count++] = declaration_expression(declaration);
        while (depth > 0 && parser_accept(parser, "}"))
            depth--;
        if (depth > 0 && !parser_accept(parser, ","))
            parser_expect(parser, "}");
    }
    if (binding->layout && count < binding->layout->count)
        parser_refuse(parser, "struct %s has %u numbers, and '%s' is missing",
                      binding->parameter->type_text, binding->layout->count,
                      binding->layout->numbers[count].name.text);
}

// Without a list, each field of a struct gets the value of the same name.
static void bind_fields_by_name(Declaration *declaration, const Action *action, Binding *binding) {
    for (uint32_t i = 0; i < binding->layout->count; i++) {
        const char *name = binding->expressions[i] = binding->layout->numbers[i].name.text;
        const bool is_ambiguous = type_is_float(binding->layout->numbers[i].type) &&
                                  is_only_built_in(declaration->sketch, name);
        if (is_ambiguous || !scope_lookup(&declaration->scope, name, &(ExpressionValue){0}))
            parser_refuse(&declaration->parser,
                          "kernel %s takes '%s.%s', and no parameter has the name '%s'; declare "
                          "one, or list the arguments, as in %s(a, {1, 2})",
                          action->kernel.name, binding->parameter->name, name, name,
                          action->kernel.name);
    }
}

static void bind_numbers(Declaration *declaration, Binding *binding) {
    LineParser *parser = &declaration->parser;
    if (binding->lanes == 1) {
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
    } else if (binding->kind == BIND_BUFFER) {
        bind_buffer(declaration, action, binding);
    } else {
        (binding->kind == BIND_STRUCT ? bind_struct : bind_numbers)(declaration, binding);
    }
}

// The built-in names stand for whole numbers. A float argument with such a name is ambiguous, as it
// may well be a time step or a length of the kernel's own.
static void check_not_ambiguous(Declaration *declaration, const Action *action,
                                const Binding *binding) {
    const char *name = binding->parameter->name;
    const bool is_step = g_str_equal(name, "step");
    if (binding->parameter->is_pointer || !type_is_float(binding->type) ||
        !is_only_built_in(declaration->sketch, name))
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
    if (binding->kind == BIND_STRUCT) {
        bind_fields_by_name(declaration, action, binding);
        return;
    }
    if (parameter->is_sampler) {
        binding->expressions[0] = "CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST";
        return;
    }
    ExpressionValue unused;
    const bool is_known =
        parameter->is_pointer
            ? sketch_buffer(declaration->sketch, parameter->name) != NULL
            : binding->lanes == 1 && scope_lookup(&declaration->scope, parameter->name, &unused);
    if (!is_known)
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

static void choose_kind(Declaration *declaration, Binding *binding) {
    const KernelParameter *parameter = binding->parameter;
    binding->type =
        sketch_type(declaration->sketch, parameter->is_sampler ? "uint" : parameter->type_text,
                    &binding->lanes);
    const bool is_struct = binding->type == KS_STRUCT;
    if (parameter->is_local)
        binding->kind = BIND_LOCAL;
    else if (parameter->is_pointer)
        binding->kind = BIND_BUFFER;
    else if (g_str_equal(parameter->type_text, "KsRandom"))
        binding->kind = BIND_RANDOM;
    else
        binding->kind = is_struct ? BIND_STRUCT : BIND_NUMBERS;
    if (is_struct && (binding->kind == BIND_LOCAL || binding->kind == BIND_STRUCT))
        binding->layout = declaration_struct(declaration, parameter->type_text);
    if (binding->kind == BIND_STRUCT && binding->layout &&
        binding->layout->size > MAX_ARGUMENT_SIZE)
        parser_refuse(&declaration->parser, "an argument may have %d bytes; put '%s' in a buffer",
                      MAX_ARGUMENT_SIZE, parameter->name);
}

static void bind_all(Declaration *declaration, Action *action) {
    LineParser *parser = &declaration->parser;
    const GArray *parameters = action->signature->parameters;
    const bool are_listed = parser_accept(parser, "(");
    if (parameters->len > MAX_ARGUMENTS)
        parser_refuse(parser, "a kernel may take %d arguments", MAX_ARGUMENTS);
    action->bindings = g_new0(Binding, MIN(parameters->len, MAX_ARGUMENTS));
    for (unsigned i = 0; i < parameters->len && !parser->error; i++) {
        const KernelParameter *parameter = &g_array_index(parameters, KernelParameter, i);
        Binding *binding = &action->bindings[i];
        binding->parameter = parameter;
        choose_kind(declaration, binding);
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
    *action = (Action){ACTION_LAUNCH, trigger, declaration->line};
    place_action(declaration, action);
    const ShortString name = parser_name(parser, "a kernel's name");
    const bool is_kernel = source_find(sketch->source, name.text) != NULL;
    if (!is_kernel && (names_match(name.text, "swap") || names_match(name.text, "clear"))) {
        action->kind = names_match(name.text, "swap") ? ACTION_SWAP : ACTION_CLEAR;
        action->buffers[0] = declaration_buffer(declaration);
        if (action->kind == ACTION_SWAP) {
            parser_accept(parser, ",");
            action->buffers[1] = declaration_buffer(declaration);
        }
    } else if (is_kernel || !read_loop(declaration, action, name.text)) {
        read_launch(declaration, action, name.text);
    }
    action->reads_buffers = declaration->scope.has_read_buffers;
    sketch->used[trigger != AT_START] |= declaration->scope.used;
    for (unsigned i = 0;
         action->bindings && !parser->error && i < action->signature->parameters->len; i++)
        declaration->scope.uses_seed |=
            action->bindings[i].kind == BIND_RANDOM && action->depth > 0;
    sketch->step_uses_seed |= trigger == AT_STEP && declaration->scope.uses_seed;
}

void declare_check(Declaration *declaration) {
    static const char *const choices[] = {"off", "on", NULL};
    Sketch *sketch = declaration->sketch;
    if (!sketch->check_switch && sketch_param(sketch, "check"))
        parser_refuse(&declaration->parser, "'check' lines bring their own parameter 'check'");
    if (!sketch->check_switch)
        sketch->check_switch = declaration_add_param(
            declaration,
            (KsParam){"check", "Whether each step is checked. That does not count in its time.",
                      KS_PARAM_CHOICE, .initial = 1, .choices = choices});
    declare_action(declaration, AT_STEP);
    if (declaration->parser.error)
        return;
    Action *action = &sketch->actions[sketch->action_count - 1];
    action->is_check = true;
    action->rung = EVERY_RUNG;
    if (action->kind == ACTION_LOOP || action->kind == ACTION_END)
        parser_refuse(&declaration->parser,
                      "a 'check' line launches, swaps or clears, and has no loop");
}
