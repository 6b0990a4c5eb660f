#include "user/sketch_model.h"

#include <string.h>

enum { MAX_MACRO_DEPTH = 8 };

const KsParam *sketch_param(const Sketch *sketch, const char *name) {
    for (size_t i = 0; i < sketch->sim.params_count; i++)
        if (g_str_equal(sketch->params[i].name, name))
            return &sketch->params[i];
    return NULL;
}

const SketchBuffer *sketch_buffer(const Sketch *sketch, const char *name) {
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        if (g_str_equal(sketch->buffers[i].declared.name, name))
            return &sketch->buffers[i];
    return NULL;
}

bool sketch_checks(const Sketch *sketch, const Scene *scene) {
    return !sketch->check_switch || scene_get(scene, sketch->check_switch) != 0;
}

static bool look_up_built_in(Scope *scope, const char *name, ExpressionValue *value) {
    const uint32_t *size = scope->grid ? scope->grid->size : (uint32_t[3]){0};
    const KsStroke *stroke = scope->stroke ? scope->stroke : &(KsStroke){0};
    const struct {
        const char *name;
        const void *needs;
        ExpressionValue value;
    } known[] = {
        {"step", scope, {(double)scope->step, true}},
        {"seed", scope, {scope->scene ? (uint32_t)scope->scene->seed : 1, true}},
        {"width", scope->grid, {size[0], true}},
        {"height", scope->grid, {size[1], true}},
        {"depth", scope->grid, {size[2], true}},
        {"count", scope->grid, {(double)size[0] * size[1] * size[2], true}},
        {"x", scope->stroke, {stroke->to_x}},
        {"y", scope->stroke, {stroke->to_y}},
        {"radius", scope->stroke, {stroke->radius}},
        {"CLK_NORMALIZED_COORDS_FALSE", scope, {0, true}},
        {"CLK_NORMALIZED_COORDS_TRUE", scope, {SAMPLER_NORMALISED, true}},
        {"CLK_ADDRESS_NONE", scope, {0, true}},
        {"CLK_ADDRESS_CLAMP_TO_EDGE", scope, {SAMPLER_CLAMP_TO_EDGE, true}},
        {"CLK_ADDRESS_CLAMP", scope, {SAMPLER_CLAMP, true}},
        {"CLK_ADDRESS_REPEAT", scope, {SAMPLER_REPEAT, true}},
        {"CLK_ADDRESS_MIRRORED_REPEAT", scope, {SAMPLER_MIRROR, true}},
        {"CLK_FILTER_NEAREST", scope, {SAMPLER_NEAREST, true}},
        {"CLK_FILTER_LINEAR", scope, {SAMPLER_LINEAR, true}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        *value = known[i].value;
        if (!known[i].needs || !g_str_equal(known[i].name, name))
            continue;
        const SketchBuffer *buffer = sketch_buffer(scope->sketch, name);
        if (scope->may_read_buffers && buffer && buffer->rank == 0)
            scope->ambiguous_name = known[i].name;
        return true;
    }
    return false;
}

static bool look_up_buffer(Scope *scope, const char *name, ExpressionValue *value) {
    const SketchBuffer *buffer =
        scope->may_read_buffers ? sketch_buffer(scope->sketch, name) : NULL;
    if (!buffer || buffer->rank > 0 || buffer->lanes > 1)
        return false;
    scope->has_read_buffers = true;
    scope->has_read_results |= buffer->declared.role == KS_RESULT;
    const void *data = scope->run ? ks_read(scope->run, &buffer->declared) : NULL;
    *value = (ExpressionValue){
        data ? values_at((Values){buffer->declared.type, KS_SHAPE(1), data}, 0) : 0,
        !type_is_float(buffer->declared.type)};
    return true;
}

ExpressionValue scope_value(Scope scope, Expression expression) {
    LineParser parser = {expression, scope_lookup, &scope};
    const ExpressionValue value = parser_evaluate(&parser);
    g_clear_error(&parser.error); // Any error was reported when the sketch was read.
    return value;
}

bool scope_lookup(void *context, const char *name, ExpressionValue *value) {
    Scope *scope = context;
    for (int i = MAX_LOOP_DEPTH; i-- > 0;) {
        *value = scope->variables.values[i];
        if (g_strcmp0(scope->variables.names[i], name) == 0)
            return true;
    }
    const KsParam *param = sketch_param(scope->sketch, name);
    if (param) {
        scope->used |= (uint64_t)1 << (param - scope->sketch->params);
        *value = (ExpressionValue){scope->scene ? scene_get(scope->scene, param) : param->initial,
                                   param->kind != KS_PARAM_REAL};
        return true;
    }
    const char *macro = g_hash_table_lookup(scope->sketch->macros, name);
    scope->uses_seed |= !macro && g_str_equal(name, "seed");
    if (!macro || scope->depth == MAX_MACRO_DEPTH)
        return look_up_built_in(scope, name, value) || look_up_buffer(scope, name, value);
    scope->expanded += strlen(macro);
    if (scope->expanded > MAX_EXPANDED_BYTES)
        return false;
    LineParser parser = {macro, scope_lookup, scope};
    scope->depth++;
    *value = parser_evaluate(&parser);
    scope->depth--;
    g_autoptr(GError) error = parser.error;
    return !error && parser_at_end(&parser);
}

const char *sketch_intern(Sketch *sketch, char *text) {
    g_autofree char *own = text;
    return own ? g_string_chunk_insert(sketch->text, own) : NULL;
}

KsType sketch_type(const Sketch *sketch, const char *text, uint32_t *lanes) {
    const char *expansion = g_hash_table_lookup(sketch->macros, text);
    g_autofree char *name = g_strdup(expansion ? expansion : text);
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    const guint64 count = name[length] ? g_ascii_strtoull(name + length, NULL, 10) : 1;
    name[length] = '\0';
    const bool is_valid = count > 0 && count <= MAX_LANES && (count == 3 || !(count & (count - 1)));
    *lanes = count == 3 && !sketch->source->is_cuda_c ? 4 : (uint32_t)count; // OpenCL pads it.
    return is_valid ? type_from_name(name) : KS_STRUCT;
}
