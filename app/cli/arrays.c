#include "cli/arrays.h"

#include <string.h>

#include "base/fault.h"
#include "core/buffer_set.h"
#include "core/engine_hooks.h"
#include "core/input_reader.h"
#include "core/kernel_ladder.h"
#include "core/run.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "core/snapshot.h"
#include "debug/element.h"
#include "io/array.h"
#include "io/file.h"
#include "io/protected_files.h"
#include "media/array_file.h"
#include "user/sketch.h"
#include "user/sketch_run.h"

struct Expectation {
    char *name, *path;
    Array *array;
};

const char *array_path(const char *assignment) {
    const char *sign = strchr(assignment, '=');
    return sign ? sign + 1 : "";
}

static int find_buffer(const char *option, const char *assignment, const KsSim *sim,
                       GError **error) {
    g_autofree char *name = g_strstrip(g_strndup(assignment, strcspn(assignment, "=")));
    if (*array_path(assignment) != '\0')
        return buffer_find(sim, name, error);
    (void)refusal(error, "%s takes BUFFER=FILE, not '%s'", option, assignment);
    return -1;
}

// Reads a file with the buffer's element type. In a file, each bit takes a byte. An image is read
// in colour if the buffer's last dimension has three or four channels.
static Array *read_for(const KsBuffer *buffer, KsShape shape, const char *path, GError **error) {
    const size_t lanes = shape.rank == 3 ? shape.size[2] : 1;
    Array *array = array_read(path, buffer->type == KS_BITS ? KS_U8 : buffer->type,
                              lanes == 3 || lanes == 4 ? lanes : 1, error);
    if (!array)
        g_prefix_error(error, "cannot read '%s' as %s: ", path, buffer->name);
    return array;
}

static bool check_fit(const char *path, KsShape file, const char *name, KsShape buffer,
                      GError **error) {
    g_autofree char *has = shape_text(file);
    g_autofree char *needs = shape_text(buffer);
    return shape_fits(file, buffer) ||
           refusal(error, "'%s' has the shape %s, and '%s' has %s", path, has, name, needs);
}

// A file that --load names, and the index of the buffer that it is for.
typedef struct {
    const char *path;
    int buffer;
    Array *array;
} Load;

static void load_clear(void *load) {
    array_free(((Load *)load)->array);
}

// Scores how well the scene's buffers fit the files: a point for each dimension that agrees,
// counted from the last. A file that fits scores more than any that does not. Returns -1 if the sim
// refuses the settings.
static int shape_score(const Scene *scene, const GArray *loads) {
    g_autofree KsShape *shapes = scene_layout(scene, NULL);
    int count = shapes ? 0 : -1;
    for (unsigned i = 0; shapes && i < loads->len; i++) {
        const Load *load = &g_array_index(loads, Load, i);
        const KsShape file = load->array->shape;
        const KsShape shape = shapes[load->buffer];
        if (shapes_equal(shape_squeezed(file), shape_squeezed(shape))) {
            count += KS_MAX_RANK + 1;
            continue;
        }
        for (size_t back = 1; back <= MIN(shape.rank, file.rank); back++)
            count += shape.size[shape.rank - back] == file.size[file.rank - back];
    }
    return count;
}

// Returns the values to try for a size parameter: 1 and the files' dimensions, and also those less
// 1 and 2, as a buffer often has one cell more than its size, or a border.
static GArray *candidate_sizes(const GArray *loads) {
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t less = 0; less <= 2; less++) {
        for (unsigned i = 0; i < loads->len; i++) {
            const KsShape file = g_array_index(loads, Load, i).array->shape;
            for (size_t axis = 0; axis <= file.rank; axis++) {
                const double size = axis < file.rank ? (double)file.size[axis] - (double)less : 1;
                g_array_append_val(sizes, size);
            }
        }
    }
    return sizes;
}

static bool is_size(const KsParam *param) {
    return param->restarts && param->kind == KS_PARAM_INT;
}

// Tries each candidate for each size parameter, for as long as that brings the buffers' shapes
// closer to the files'. So a sim need not say how its shapes follow from its parameters.
static void infer_sizes(Scene *scene, const GArray *loads) {
    const KsSim *sim = scene->sim;
    g_autoptr(GArray) sizes = candidate_sizes(loads);
    int best = shape_score(scene, loads);
    for (int before = -2; best > before;) {
        before = best;
        for (const KsParam *param = sim->params; param < sim->params + sim->params_count; param++) {
            for (unsigned i = 0; is_size(param) && i < sizes->len; i++) {
                const ShortString size = format_exact(g_array_index(sizes, double, i));
                g_autoptr(Scene) candidate = scene_copy(scene);
                const int score = scene_set(candidate, param->name, size.text, NULL)
                                      ? shape_score(candidate, loads)
                                      : -1;
                if (score > best)
                    scene_set(scene, param->name, size.text, NULL);
                best = MAX(best, score);
            }
        }
    }
    for (size_t i = 0; i < sim->params_count; i++) // A device must not choose other sizes later.
        if (is_size(&sim->params[i]))
            scene_put(scene, &sim->params[i], scene_get(scene, &sim->params[i]));
}

// Returns an array's values as a buffer of that type and shape stores them. For bits, anything but
// zero is a set bit.
static GBytes *as_contents(const Array *array, KsType type, KsShape shape) {
    if (type != KS_BITS)
        return g_bytes_ref(array->values);
    const uint8_t *bytes = g_bytes_get_data(array->values, NULL);
    const size_t size = (size_t)shape_bytes(KS_BITS, shape);
    uint8_t *bits = g_malloc0(size);
    for (size_t i = 0; i < shape_count(shape); i++) {
        const size_t bit = values_bit((Values){KS_BITS, shape}, i);
        bits[bit / 8] |= (uint8_t)((bytes[i] != 0) << bit % 8);
    }
    return g_bytes_new_take(bits, size);
}

static bool load_input(Scene *scene, const KsBuffer *buffer, const char *path, GError **error) {
    const bool is_picture =
        buffer == &ks_pixels || scene->input_kind->has_colours || !array_file_is_table(path);
    g_autoptr(Array) array = is_picture ? NULL : read_for(buffer, KS_SHAPE(1), path, error);
    g_autoptr(InputFile) input = is_picture ? input_file_read(scene, path, error) : NULL;
    if (array && array->shape.rank != 2)
        return refusal(error, "'%s' should have rows and columns, as a picture does", path);
    if (array) {
        input = input_file_named_after(path, array->shape.size[0], array->shape.size[1]);
        input->values = g_bytes_ref(array->values);
    }
    if (input) {
        g_clear_pointer(&scene->input, input_file_unref);
        scene->input = input_file_ref(input);
        scene_unpin(scene, true);
    }
    return input && scene_apply_input_settings(scene, error);
}

// Adds the file to `loads`, unless it is the sim's input.
static bool read_load(const char *assignment, Scene *scene, bool may_reshape, GArray *loads,
                      GError **error) {
    const KsSim *sim = scene->sim;
    const char *path = array_path(assignment);
    const int index = find_buffer("--load", assignment, sim, error);
    g_autofree KsShape *shapes = index < 0 ? NULL : scene_layout(scene, error);
    if (!shapes)
        return false;
    const KsBuffer *buffer = sim->buffers[index];
    if ((buffer == &ks_pixels || buffer == sim->still_buffer) && may_reshape)
        return load_input(scene, buffer, path, error);
    if (!buffer_is_state(buffer))
        return refusal(error,
                       "'%s' is not state, so what was loaded would be overwritten; "
                       "'kernelscope list' gives the role of each of a sim's buffers",
                       buffer->name);
    for (unsigned i = loads->len; i-- > 0;) // The last file for a buffer counts.
        if (g_array_index(loads, Load, i).buffer == index)
            g_array_remove_index(loads, i);
    const Load load = {path, index, read_for(buffer, shapes[index], path, error)};
    if (load.array)
        g_array_append_val(loads, load);
    return load.array != NULL;
}

static void put_contents(GPtrArray *contents, int buffer, GBytes *values) {
    g_bytes_unref(contents->pdata[buffer]);
    contents->pdata[buffer] = g_bytes_ref(values);
}

// All the files are read first, so that their order does not matter to the choice of sizes.
bool arrays_load(GStrv assignments, Scene *scene, Snapshot *saved, GError **error) {
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
    g_array_set_clear_func(loads, load_clear);
    for (char **assignment = assignments; assignment && *assignment; assignment++)
        if (!read_load(*assignment, scene, !saved, loads, error))
            return false;
    if (loads->len == 0)
        return true;
    if (!saved)
        infer_sizes(scene, loads);
    g_autofree KsShape *shapes = scene_layout(scene, error);
    if (shapes && !scene->loads)
        scene->loads = contents_new(scene->sim);
    for (unsigned i = 0; shapes && i < loads->len; i++) {
        const Load *load = &g_array_index(loads, Load, i);
        const KsBuffer *buffer = scene->sim->buffers[load->buffer];
        const KsShape shape = shapes[load->buffer];
        if (!check_fit(load->path, load->array->shape, buffer->name, shape, error)) {
            g_prefix_error(error, saved ? "the checkpoint's sizes are fixed: "
                                        : "no choice of sizes fits: ");
            return false;
        }
        g_autoptr(GBytes) values = as_contents(load->array, buffer->type, shape);
        put_contents(scene->loads, load->buffer, values);
        if (saved)
            put_contents(saved->contents, load->buffer, values);
    }
    return shapes != NULL;
}

// Whether the buffer holds every number of the file as it is, so that writing it back loses none.
static bool holds_exactly(const KsBuffer *buffer, const Array *array) {
    const uint8_t *bytes = g_bytes_get_data(array->values, NULL);
    for (size_t i = 0; buffer->type == KS_BITS && i < shape_count(array->shape); i++)
        if (bytes[i] > 1)
            return false;
    return !array->is_rounded;
}

// Whether the scene starts a buffer with just what the file holds now. Sets `loss` if it does not
// because of the buffer's type.
static bool starts_from(const Scene *scene, int index, const char *path, GError **loss) {
    GBytes *loaded = index >= 0 && scene->loads ? scene->loads->pdata[index] : NULL;
    g_autofree KsShape *shapes = loaded ? scene_layout(scene, NULL) : NULL;
    const KsBuffer *buffer = shapes ? scene->sim->buffers[index] : NULL;
    g_autoptr(Array) array = buffer ? read_for(buffer, shapes[index], path, NULL) : NULL;
    if (!array || !shape_fits(array->shape, shapes[index]))
        return false;
    if (!holds_exactly(buffer, array))
        return refusal(loss,
                       "writing '%s' would replace the input, and the buffer '%s', of type %s, "
                       "cannot hold its values exactly; give it another name",
                       path, buffer->name, type_name(buffer->type));
    g_autoptr(GBytes) values = as_contents(array, buffer->type, shapes[index]);
    return g_bytes_equal(values, loaded);
}

// Whether a dump writes a buffer back to the file that it was loaded from. That is allowed unless
// another buffer was loaded from the same file.
static bool is_update(const char *dump, GStrv loads, const Scene *scene, GError **loss) {
    const int index = find_buffer("", dump, scene->sim, NULL);
    bool is_source = false;
    EACH_VALUE (loads, load) {
        if (!is_same_file(array_path(*load), array_path(dump)))
            continue;
        if (find_buffer("", *load, scene->sim, NULL) != index)
            return false;
        is_source = true;
    }
    return is_source && is_protected(array_path(dump)) &&
           starts_from(scene, index, array_path(dump), loss);
}

static UpdatePermit *permit_for(const char *dump, const Options *options, const Scene *scene,
                                GError **loss) {
    for (char **expect = options->expects; expect && *expect; expect++)
        if (is_same_file(array_path(*expect), array_path(dump)))
            return NULL;
    return is_update(dump, options->loads, scene, loss) ? update_permit_new(array_path(dump))
                                                        : NULL;
}

bool array_check_dump(const char *assignment, const Options *options, const Scene *scene,
                      GError **error) {
    GError *loss = NULL;
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = permit_for(assignment, options, scene, &loss);
    if (loss) {
        g_propagate_error(error, loss);
        return false;
    }
    return find_buffer("--dump", assignment, scene->sim, error) >= 0 &&
           check_output_path(array_path(assignment), ".npy", error);
}

bool array_dump(const char *assignment, const Options *options, Engine *engine, GError **error) {
    const int index = find_buffer("--dump", assignment, engine_sim(engine), error);
    if (index < 0 || !engine_reach_step_end(engine, error))
        return false;
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit =
        engine_halt(engine) ? NULL : permit_for(assignment, options, engine_scene(engine), NULL);
    return buffer_save(&engine_buffer_set(engine)->buffers[index], array_path(assignment), error);
}

Expectation *expectation_read(const char *assignment, const KsSim *sim, GError **error) {
    const int index = find_buffer("--expect", assignment, sim, error);
    Array *array = index < 0
                       ? NULL
                       : read_for(sim->buffers[index], KS_SHAPE(1), array_path(assignment), error);
    if (!array)
        return NULL;
    const Expectation expectation = {g_strdup(sim->buffers[index]->name),
                                     g_strdup(array_path(assignment)), array};
    return g_memdup2(&expectation, sizeof expectation);
}

void expectation_free(void *expectation) {
    Expectation *owned = expectation;
    g_free(owned->name);
    g_free(owned->path);
    array_free(owned->array);
    g_free(owned);
}

static const Buffer *expected_buffer(const Expectation *expectation, const Engine *engine,
                                     GError **error) {
    const int index = buffer_find(engine_sim(engine), expectation->name, error);
    const Buffer *buffer = index < 0 ? NULL : &engine_buffer_set(engine)->buffers[index];
    const KsType type =
        buffer && buffer->declared->type != KS_BITS ? buffer->declared->type : KS_U8;
    if (buffer && type != expectation->array->type)
        (void)refusal(error, "an edit has changed the type of '%s'", expectation->name);
    else if (buffer && check_fit(expectation->path, expectation->array->shape, expectation->name,
                                 buffer->shape, error))
        return buffer;
    return NULL;
}

bool expectation_check_shape(const Expectation *expectation, const Engine *engine, GError **error) {
    return expected_buffer(expectation, engine, error) != NULL;
}

// A sketch can declare any tolerance, so warn if it passes only because that is above the default.
static void warn_of_sketch_tolerance(const Expectation *expectation, Values found, Values expected,
                                     const KsSim *sim) {
    const Mismatch strict = values_compare(found, expected.data, DEFAULT_SKETCH_TOLERANCE, false);
    if (strict.count == 0)
        return;
    log_error("%s passes against '%s' only by the sketch's own tolerance of %s: %s by more than "
              "the usual %s, and by up to %s of their size; --tolerance overrides that",
              expectation->name, expectation->path, format_exact(sim->tolerance).text,
              mismatch_text(strict, found.shape).text, format_exact(DEFAULT_SKETCH_TOLERANCE).text,
              format_brief(strict.largest).text);
}

bool expectation_check(const Expectation *expectation, Engine *engine, double tolerance,
                       GError **error) {
    const KsSim *sim = engine_sim(engine);
    const Buffer *buffer =
        engine_reach_step_end(engine, error) ? expected_buffer(expectation, engine, error) : NULL;
    g_autoptr(GBytes) contents = buffer ? buffer_read(buffer, error) : NULL;
    if (!contents)
        return false;
    const Values found = buffer_values(buffer, contents);
    g_autoptr(GBytes) answer = as_contents(expectation->array, found.type, found.shape);
    const Values expected = buffer_values(buffer, answer);
    ShortString texts[2];
    const Mismatch mismatch = contents_compare(
        buffer->declared, found, expected.data,
        isnan(tolerance) ? rung_tolerance(sim, engine_rung(engine)) : tolerance, texts);
    if (mismatch.count == 0) {
        if (isnan(tolerance) && sim_is_sketch(sim) && !buffer->declared->is_raw)
            warn_of_sketch_tolerance(expectation, found, expected, sim);
        return true;
    }
    g_autofree char *element =
        element_name((Element){buffer->declared, found.shape, mismatch.first});
    const ShortString step = format_count(engine_steps(engine));
    g_set_error(error, KERNELSCOPE_ERROR, STATUS_FOUND,
                "after step %s, %s is %s on %s and %s in '%s'; %s. --at '%s:writer %s' finds the "
                "thread and the line that wrote it",
                step.text, element, texts[0].text, engine_device(engine)->id, texts[1].text,
                expectation->path, mismatch_text(mismatch, found.shape).text, step.text, element);
    return error_set_fault(error, (Fault){FAULT_MISMATCH});
}
