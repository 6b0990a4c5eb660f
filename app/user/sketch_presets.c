#include "user/sketch_presets.h"

#include "core/settings.h"

// NAME ["help"] NAME=VALUE...
void declare_preset(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    const ShortString name = parser_name(parser, "the preset's name");
    const char *help = sketch_intern(sketch, parser_quoted(parser));
    if (names_find(NAMES(sketch->presets, sketch->sim.presets_count), name.text, "", NULL) >= 0)
        parser_refuse(parser, "there is a preset '%s' already", name.text);
    if (sketch->sim.presets_count == MAX_PRESETS)
        parser_refuse(parser, "a sketch may declare %d presets", MAX_PRESETS - 1);
    if (!parser->error)
        sketch->presets[sketch->sim.presets_count++] =
            (KsPreset){sketch_intern(sketch, g_strdup(name.text)), help ? help : "",
                       declaration_rest(declaration)};
}

// EXPRESSION "unit"
void declare_rate(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    sketch->work = declaration_expression(declaration);
    const char *unit = sketch_intern(sketch, parser_quoted(&declaration->parser));
    if (unit)
        sketch->sim.rate_unit = unit;
    else
        parser_expected(&declaration->parser, "a unit in quotes, such as \"GB/s\"");
}

static void check_settings(Declaration *declaration, const char *what, const char *settings) {
    g_autoptr(Scene) scene = scene_new(&declaration->sketch->sim);
    g_autoptr(GError) why = NULL;
    if (settings && !scene_assign(scene, settings, &why))
        parser_refuse(&declaration->parser, "in '%s': %s", what, why->message);
}

// The checks would disturb the caches, so `bench` leaves them out.
void sketch_finish_presets(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    KsSim *sim = &sketch->sim;
    for (size_t i = 1; i < sim->presets_count; i++) {
        sketch->presets[i].speed = sketch->presets[0].speed;
        check_settings(declaration, sketch->presets[i].name, sketch->presets[i].settings);
    }
    check_settings(declaration, "bench", sim->gpu_bench);
    if (!sketch->check_switch)
        return;
    sim->cpu_bench = "check=off";
    sim->gpu_bench = sketch_intern(sketch, g_strconcat("check=off ", sim->gpu_bench, NULL));
}
