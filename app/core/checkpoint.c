#include "core/checkpoint.h"

#include <string.h>

#include "core/defaults.h"
#include "core/equilibration.h"
#include "core/scene_ini.h"
#include "io/file.h"
#include "io/numpy.h"
#include "io/protected_files.h"

static const char scene_entry[] = "scene";
static const char input_entry[] = "input";
static const char file_entry[] = "file";
static const char playhead_entry[] = "playhead";
// These names contain a dot, so they cannot clash with a buffer's.
static const char equilibration_entry[] = "host.equilibration";
static const char spellings_entry[] = "input.spellings";
static const char carried_entry[] = "input.carried";
static const char deep_entry[] = "input.deep";
static const char profile_entry[] = "input.profile";
static const char loaded_prefix[] = "loaded.";
enum { PLAYHEAD_FRAME, PLAYHEAD_TIME, PLAYHEAD_TAKEN, PLAYHEAD_NUMBERS };
enum { MAX_FILE_BYTES = 1 << 27 };

bool checkpoint_save(Engine *engine, const char *path, GError **error) {
    if (is_protected(path) && !(engine_origin(engine) && is_same_file(engine_origin(engine), path)))
        return refuse_stale_update(path, error);
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = update_permit_new(path);
    g_autoptr(Snapshot) snapshot =
        check_output_path(path, ".npz", error) ? engine_snapshot(engine, error) : NULL;
    if (!snapshot)
        return false;
    if (!snapshot->scene->rung) // Name the rung, as a later version may have a better one.
        snapshot->scene->rung = engine_rung(engine);
    return checkpoint_write(engine_context(engine)->sims, snapshot, path, error);
}

static KsShape equilibration_shape(const KsSim *sim) {
    return KS_SHAPE(equilibration_size(sim) / sizeof(double));
}

// Returns the entry for what --load gave a buffer, which a restart needs. If that equals the
// buffer's state, an empty array stands for it.
static NpzEntry loaded_entry(const char *name, const NpzEntry *state, GBytes *loaded,
                             GBytes *empty_bytes) {
    return state->data && g_bytes_equal(loaded, state->data)
               ? (NpzEntry){name, state->numpy_type, KS_SHAPE(0), empty_bytes}
               : (NpzEntry){name, state->numpy_type, state->shape, loaded};
}

// Adds the entries for what an image or a dataset has beside its values, and returns how many those
// are.
static size_t add_input_entries(const InputFile *input, NpzEntry *entries) {
    size_t count = 0;
    if (input && input->row_spellings)
        entries[count++] = (NpzEntry){spellings_entry, type_numpy_name(KS_U16),
                                      KS_SHAPE(input->rows), input->row_spellings};
    if (input && input->carried)
        entries[count++] = (NpzEntry){carried_entry, type_numpy_name(KS_U8),
                                      KS_SHAPE(g_bytes_get_size(input->carried)), input->carried};
    if (input && input->deep_colours)
        entries[count++] =
            (NpzEntry){deep_entry, type_numpy_name(KS_U16),
                       KS_SHAPE(input->rows, input->columns, 4), input->deep_colours};
    if (input && input->profile)
        entries[count++] = (NpzEntry){profile_entry, type_numpy_name(KS_U8),
                                      KS_SHAPE(g_bytes_get_size(input->profile)), input->profile};
    return count;
}

static bool write_arrays(const SimList *sims, const Snapshot *snapshot, const char *path,
                         GError **error) {
    const KsSim *sim = snapshot->scene->sim;
    g_autofree KsShape *shapes = scene_layout(snapshot->scene, error);
    if (!shapes)
        return false;
    g_autofree char *text = scene_to_text(sims, snapshot->scene, snapshot->step);
    g_autofree char *text_type = g_strdup_printf("|S%zu", strlen(text));
    g_autoptr(GBytes) text_bytes = g_bytes_new_static(text, strlen(text));

    g_autofree NpzEntry *entries = g_new(NpzEntry, 8 + 2 * sim->buffers_count);
    size_t count = 0;
    entries[count++] = (NpzEntry){scene_entry, text_type, {0}, text_bytes};
    const InputFile *input = snapshot->scene->input;
    const Playhead at = snapshot->playhead;
    const double numbers[PLAYHEAD_NUMBERS] = {(double)at.place.frame, at.place.time, at.is_taken};
    g_autoptr(GBytes) playhead = g_bytes_new_static(numbers, sizeof numbers);
    const InputKind *kind = snapshot->scene->input_kind;
    if (kind->is_streamed)
        entries[count++] = (NpzEntry){playhead_entry, type_numpy_name(KS_F64),
                                      KS_SHAPE(PLAYHEAD_NUMBERS), playhead};
    else if (input)
        entries[count++] = (NpzEntry){input_entry, type_numpy_name(kind->type),
                                      KS_SHAPE(input->rows, input->columns), input->values};
    count += add_input_entries(input, entries + count);
    const InputFile *file = snapshot->scene->param_file;
    if (file)
        entries[count++] =
            (NpzEntry){file_entry, type_numpy_name(KS_U8), KS_SHAPE(file->columns), file->values};
    g_autoptr(GBytes) equilibration =
        snapshot->equilibration
            ? g_bytes_new_static(snapshot->equilibration, equilibration_size(sim))
            : NULL;
    if (equilibration)
        entries[count++] = (NpzEntry){equilibration_entry, type_numpy_name(KS_F64),
                                      equilibration_shape(sim), equilibration};
    const GPtrArray *loads = snapshot->scene->loads;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) empty_bytes = g_bytes_new_static("", 0);
    for (size_t i = 0; i < sim->buffers_count; i++) {
        const KsBuffer *declared = sim->buffers[i];
        const NpzEntry state = {declared->name, type_numpy_name(declared->type),
                                shape_as_stored(declared->type, shapes[i]),
                                snapshot->contents->pdata[i]};
        if (buffer_is_state(declared) && state.data)
            entries[count++] = state;
        if (!loads || !loads->pdata[i])
            continue;
        g_ptr_array_add(names, g_strconcat(loaded_prefix, declared->name, NULL));
        entries[count++] =
            loaded_entry(names->pdata[names->len - 1], &state, loads->pdata[i], empty_bytes);
    }
    return npz_write(path, entries, count, error);
}

static bool write_failed(const char *path, GError **error) {
    g_prefix_error(error, "could not write '%s': ", path);
    return false;
}

bool checkpoint_write_scratch(const SimList *sims, const Snapshot *snapshot, const char *path,
                              GError **error) {
    return write_arrays(sims, snapshot, path, error) || write_failed(path, error);
}

bool checkpoint_write(const SimList *sims, const Snapshot *snapshot, const char *path,
                      GError **error) {
    g_autoptr(AtomicFile) file =
        check_plain_file(path, error) ? atomic_file_open(path, error) : NULL;
    if (!file)
        return false;
    return (write_arrays(sims, snapshot, file->temporary, error) || write_failed(path, error)) &&
           atomic_file_commit(file, error);
}

// Kernels rely on the padding of bit rows being zero, and an edit in NumPy may have broken that.
static bool check_padding(const KsBuffer *declared, KsShape shape, GBytes *contents,
                          GError **error) {
    if (declared->type != KS_BITS)
        return true;
    const size_t bits = shape.size[shape.rank - 1];
    const size_t row_size = shape_as_stored(KS_BITS, shape).size[shape.rank - 1];
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(contents, &size);
    for (size_t row = 0; row < size; row += row_size)
        for (size_t byte = bits / 8; byte < row_size; byte++)
            if (data[row + byte] >> (byte == bits / 8 ? bits % 8 : 0))
                return refusal(error, "its array '%s' has bits set past the %zu that a row holds",
                               declared->name, bits);
    return true;
}

static bool load_playhead(Npz *npz, Playhead *playhead, GError **error) {
    g_autoptr(GBytes) bytes =
        npz_read(npz, playhead_entry, KS_F64, KS_SHAPE(PLAYHEAD_NUMBERS), error);
    if (!bytes)
        return false;
    const double *numbers = g_bytes_get_data(bytes, NULL);
    const double frame = numbers[PLAYHEAD_FRAME];
    if (!(frame >= 0 && frame <= INT32_MAX && fabs(numbers[PLAYHEAD_TIME]) < INT32_MAX))
        return refusal(error, "its array '%s' is not a position in a video", playhead_entry);
    *playhead = (Playhead){{(int64_t)frame, numbers[PLAYHEAD_TIME]}, numbers[PLAYHEAD_TAKEN] != 0};
    return true;
}

static bool reopen_video(Scene *scene, const char *moved_to, GError **error) {
    g_autoptr(InputFile) named = g_steal_pointer(&scene->input);
    g_autoptr(GError) why = NULL;
    if (!named)
        return refusal(error, "its scene names no video");
    if (moved_to || !named->path || check_not_pipe(named->path, &why))
        scene->input = input_file_of_video(moved_to ? moved_to : named->path, &why);
    if (!scene->input)
        return refusal(error, "%s%s", why->message,
                       moved_to ? "" : ". If the video has moved, name it after the checkpoint");
    const VideoInfo *found = &scene->input->video;
    return (found->width == named->video.width && found->height == named->video.height) ||
           refusal(error, "its video had %ux%u pixels, and '%s' has %ux%u", named->video.width,
                   named->video.height, scene->input->name, found->width, found->height);
}

// A small archive can unpack to any size, so a file's saved values have the same limit as the file.
static bool check_size(const char *entry, const InputFile *kept, size_t max_values,
                       GError **error) {
    const double count = kept ? (double)kept->rows * (double)kept->columns : 1;
    return (count >= 1 && count <= (double)max_values) ||
           refusal(error, "its scene gives the array '%s' %s values, and it may have from 1 to %s",
                   entry, format_rounded(count).text, format_rounded((double)max_values).text);
}

static bool load_colour_entries(Npz *npz, InputFile *input, GError **error) {
    if (npz_has(npz, deep_entry)) {
        input->deep_colours =
            npz_read(npz, deep_entry, KS_U16, KS_SHAPE(input->rows, input->columns, 4), error);
        if (!input->deep_colours)
            return false;
    }
    if (input->profile_size == 0)
        return true;
    input->profile = npz_read(npz, profile_entry, KS_U8, KS_SHAPE(input->profile_size), error);
    return input->profile != NULL;
}

static bool load_input(Npz *npz, const InputKind *kind, InputFile *input, GError **error) {
    if (!check_size(input_entry, input, kind->max_values, error))
        return false;
    input->values =
        npz_read(npz, input_entry, kind->type, KS_SHAPE(input->rows, input->columns), error);
    if (input->values && kind->has_colours && !load_colour_entries(npz, input, error))
        return false;
    if (input->values && input->carried_size > 0 &&
        !(input->carried =
              npz_read(npz, carried_entry, KS_U8, KS_SHAPE(input->carried_size), error)))
        return false;
    if (input->values && input->spellings)
        input->row_spellings = npz_read(npz, spellings_entry, KS_U16, KS_SHAPE(input->rows), error);
    return input->values && (input->row_spellings || !input->spellings) &&
           (!kind->check || kind->check(input, error));
}

static bool load_equilibration(Npz *npz, Snapshot *snapshot, GError **error) {
    const KsSim *sim = snapshot->scene->sim;
    if (equilibration_size(sim) == 0 || !npz_has(npz, equilibration_entry))
        return true;
    // A sim may have gained observables since. They come last, and their series start empty.
    g_autoptr(GBytes) bytes = NULL;
    for (size_t size = equilibration_size(sim); !bytes && size > sizeof(Equilibration);
         size -= sizeof(BlockAverage))
        bytes = npz_read(npz, equilibration_entry, KS_F64, KS_SHAPE(size / sizeof(double)), NULL);
    if (!bytes) // This fails too, and says why.
        bytes = npz_read(npz, equilibration_entry, KS_F64, equilibration_shape(sim), error);
    if (!bytes)
        return false;
    snapshot->equilibration = g_malloc0(equilibration_size(sim));
    memcpy(snapshot->equilibration, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return equilibration_is_valid(snapshot->equilibration, sim) ||
           refusal(error, "its array '%s' holds an invalid count of steps", equilibration_entry);
}

// Loads a buffer's state, and what --load gave it.
static bool load_buffer(Npz *npz, Snapshot *snapshot, size_t index, KsShape shape, GError **error) {
    Scene *scene = snapshot->scene;
    const KsBuffer *declared = scene->sim->buffers[index];
    GBytes *state = npz_read(npz, declared->name, declared->type, shape, error);
    snapshot->contents->pdata[index] = state;
    if (!state || !check_padding(declared, shape, state, error))
        return false;
    g_autofree char *name = g_strconcat(loaded_prefix, declared->name, NULL);
    if (!npz_has(npz, name))
        return true;
    g_autoptr(GBytes) empty = npz_read(npz, name, declared->type, KS_SHAPE(0), NULL);
    GBytes *loaded = empty ? g_bytes_ref(state) : npz_read(npz, name, declared->type, shape, error);
    if (!scene->loads)
        scene->loads = contents_new(scene->sim);
    scene->loads->pdata[index] = loaded;
    return loaded && check_padding(declared, shape, loaded, error);
}

static Snapshot *load(const SimList *sims, const char *path, const KsSim *user_sim,
                      const char *video, GError **error) {
    g_autoptr(Npz) npz = npz_open(path, error);
    g_autofree char *text = npz ? npz_read_text(npz, scene_entry, error) : NULL;
    uint64_t step = 0;
    Scene *scene = text ? scene_from_text(sims, text, user_sim, &step, error) : NULL;
    if (!scene)
        return NULL;
    g_autoptr(Snapshot) snapshot = snapshot_new(scene, step);
    snapshot->origin = g_strdup(path);
    InputFile *input = scene->input;
    if (!check_size(file_entry, scene->param_file, MAX_FILE_BYTES, error))
        return NULL;
    if (scene->input_kind->is_streamed) {
        if (!load_playhead(npz, &snapshot->playhead, error) || !reopen_video(scene, video, error))
            return NULL;
    } else if (input && !load_input(npz, scene->input_kind, input, error)) {
        return NULL;
    }
    InputFile *file = scene->param_file;
    if (file)
        file->values = npz_read(npz, file_entry, KS_U8, KS_SHAPE(file->columns), error);
    if (file && !file->values)
        return NULL;
    g_autofree KsShape *shapes = scene_layout(scene, error);
    if (!shapes || !load_equilibration(npz, snapshot, error))
        return NULL;
    scene_pin_defaults(scene); // The arrays have the sizes that the scene states, on any device.
    for (size_t i = 0; i < scene->sim->buffers_count; i++) {
        const KsBuffer *declared = scene->sim->buffers[i];
        const bool is_optional = user_sim || declared->is_optional;
        if (buffer_is_state(declared) && (!is_optional || npz_has(npz, declared->name)) &&
            !load_buffer(npz, snapshot, i, shapes[i], error))
            return NULL;
    }
    return g_steal_pointer(&snapshot);
}

Snapshot *checkpoint_load(const SimList *sims, const char *path, const KsSim *user_sim,
                          const char *video, GError **error) {
    Snapshot *snapshot = load(sims, path, user_sim, video, error);
    if (!snapshot)
        g_prefix_error(error, "cannot open the checkpoint '%s': ", path);
    return snapshot;
}
