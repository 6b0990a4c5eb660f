#include "core/outputs.h"

#include "core/input_reader.h"
#include "core/scene_input.h"
#include "io/file.h"
#include "io/protected_files.h"

const KsOutput *output_find(const KsSim *sim, const char *path, GError **error) {
    for (size_t i = 0; i < sim->outputs_count; i++)
        if (has_extension(path, sim->outputs[i].extension))
            return &sim->outputs[i];
    if (sim->outputs_count == 0) {
        (void)refusal(error, "%s has no output; --dump BUFFER=FILE.npy writes a buffer", sim->name);
        return NULL;
    }
    g_autofree char *valid = names_join(NAMES(sim->outputs, sim->outputs_count));
    (void)refusal(error, "%s cannot write '%s'; end the name with one of: %s", sim->name, path,
                  valid);
    return NULL;
}

char *engine_output_row(Engine *engine, const KsOutput *output, bool is_header, GError **error) {
    g_autoptr(GString) row = g_string_new(NULL);
    KsRun run = engine_side_run(engine);
    run.row = row;
    run.is_header = is_header;
    output->row(&run);
    return run_complete(&run, error) ? g_strndup(row->str, MAX(row->len, 1) - 1) : NULL;
}

bool engine_write_output(Engine *engine, const char *path, GError **error) {
    const KsOutput *output = output_find(engine_sim(engine), path, error);
    if (!output || !engine_reach_step_end(engine, error))
        return false;
    const Scene *scene = engine_scene(engine);
    const bool is_update = scene_input_is_updated_by(scene, path);
    if (!is_update && is_protected(path))
        return refuse_stale_update(path, error);
    g_autoptr(GBytes) old = is_update ? input_file_read_again(scene, error) : NULL;
    if (is_update && !old)
        return false;
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = update_permit_new(path);
    g_autoptr(GString) printed = g_string_new(NULL);
    KsRun run = engine_side_run(engine);
    run.output_path = path;
    run.updated = old;
    run.printed = printed;
    output->write(&run);
    return run_complete(&run, error) &&
           (printed->len == 0 || file_write_text(path, printed->str, error));
}
