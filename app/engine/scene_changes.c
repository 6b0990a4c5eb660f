// How one scene differs from another.
#include <string.h>

#include "engine/scene.h"

static bool differs(const Scene *from, const Scene *to, const KsParam *param) {
    if (param->read_file && from->param_file != to->param_file)
        return true;
    return param->kind == KS_PARAM_BOX
               ? memcmp(scene_box(from, param), scene_box(to, param), sizeof(KsBox)) != 0
               : scene_get(from, param) != scene_get(to, param);
}

// The first parameter that differs and has a flag, which is one of KsParam's bools. Or NULL.
#define FIRST_CHANGED(from, to, flag) first_changed(from, to, offsetof(KsParam, flag))

static const KsParam *first_changed(const Scene *from, const Scene *to, size_t flag_at) {
    for (size_t i = 0; i < from->sim->params_count; i++) {
        const KsParam *param = &from->sim->params[i];
        if (G_STRUCT_MEMBER(bool, param, flag_at) && differs(from, to, param))
            return param;
    }
    return NULL;
}

bool scene_picks_another_input(const Scene *from, const Scene *to) {
    return FIRST_CHANGED(from, to, picks_input) != NULL;
}

bool scene_rescales(const Scene *from, const Scene *to) {
    return FIRST_CHANGED(from, to, rescales) != NULL;
}

bool scene_check_same_columns(const Scene *from, const Scene *to, GError **error) {
    const KsParam *param = FIRST_CHANGED(from, to, shapes_output);
    return !param || refusal(error, "%s is fixed while --output is written, as it sets the columns",
                             param->name);
}

const KsParam *scene_needs_restart(const Scene *from, const Scene *to) {
    return FIRST_CHANGED(from, to, restarts);
}

bool scene_steps_differ(const Scene *from, const Scene *to) {
    for (size_t i = 0; i < from->sim->params_count; i++) {
        const KsParam *param = &from->sim->params[i];
        if (!param->cosmetic && differs(from, to, param))
            return true;
    }
    return from->seed != to->seed;
}
