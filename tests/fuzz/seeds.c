// The seeds that are not plain text, or that follow the sims' own tables.
#include <string.h>

#include "cli/built_ins.h"
#include "core/checkpoint.h"
#include "core/scene_ini.h"
#include "core/settings.h"
#include "io/file.h"
#include "targets.h"

void add_tipsy_seeds(GPtrArray *seeds) {
    // The time, the total, the dimensions, and one body of each kind. Every float of theirs is 1.
    enum { HEADER_WORDS = 8, WORDS = HEADER_WORDS + 12 + 9 + 11, ONE = 0x3f800000 };
    uint32_t words[WORDS] = {0, 0, 3, 3, 1, 1, 1};
    for (size_t i = HEADER_WORDS; i < WORDS; i++)
        words[i] = ONE;
    g_ptr_array_add(seeds, g_bytes_new(words, sizeof words));
    for (size_t i = 0; i < WORDS; i++)
        words[i] = GUINT32_SWAP_LE_BE(words[i]);
    g_ptr_array_add(seeds, g_bytes_new(words, sizeof words));
}

static GBytes *npy_of(int version, const char *dictionary, size_t data_size) {
    GString *file = g_string_new("\x93NUMPY");
    const char numbers[] = {(char)version, 0, (char)strlen(dictionary), 0, 0, 0};
    g_string_append_len(file, numbers, version == 1 ? 4 : 6);
    g_string_append(file, dictionary);
    for (size_t i = 0; i < data_size; i++)
        g_string_append_c(file, (char)(i % 2));
    return g_string_free_to_bytes(file);
}

void add_npy_seeds(GPtrArray *seeds) {
    g_ptr_array_add(seeds,
                    npy_of(1, "{'descr': '<f4', 'fortran_order': False, 'shape': (3,)}", 12));
    g_ptr_array_add(seeds, npy_of(2, "{'descr':'>i2','fortran_order':True,'shape':(2L,1,2)}", 8));
    g_ptr_array_add(seeds, npy_of(3, "{'shape':(),'descr':'<f2','fortran_order':False}", 2));
    g_ptr_array_add(seeds, npy_of(1, "{'descr':'<u8','fortran_order':False,'shape':(1,1)}", 8));
}

void add_model_seeds(GPtrArray *seeds) {
    // Two layers of one plane. Each is its three counts, nine weights, and a bias of two words.
    const int32_t words[1 + 2 * 14] = {2, 1, 1, 3, [15] = 1, 1, 3};
    g_ptr_array_add(seeds, g_bytes_new(words, sizeof words));
}

static Scene *scene_with_zeros(const KsSim *sim, size_t rows, size_t columns) {
    Scene *scene = scene_new(sim);
    const size_t size = rows * columns * type_size(input_kind_of(sim)->type);
    scene->input = input_file_new("zeros", rows, columns);
    scene->input->values = g_bytes_new_take(g_malloc0(size), size);
    return scene;
}

// Takes the scene. The state is all zeros.
static GBytes *checkpoint_of(Scene *scene, const char *settings) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene, 7);
    g_assert_true(scene_assign(scene, settings, NULL));
    g_autofree KsShape *shapes = scene_layout(scene, NULL);
    g_assert_nonnull(shapes);
    for (size_t i = 0; i < scene->sim->buffers_count; i++) {
        const size_t size = (size_t)shape_bytes(scene->sim->buffers[i]->type, shapes[i]);
        snapshot->contents->pdata[i] = g_bytes_new_take(g_malloc0(size + 1), size);
    }
    g_autoptr(Scrap) path = scrap_new(".npz");
    g_assert_true(checkpoint_write(&built_in_sims, snapshot, path, NULL));
    return file_read(path, SIZE_MAX, NULL);
}

void add_checkpoint_seeds(GPtrArray *seeds) {
    g_ptr_array_add(
        seeds, checkpoint_of(scene_new(sim_list_find(&built_in_sims, "ising", NULL)), "size=4"));
    g_ptr_array_add(
        seeds, checkpoint_of(scene_with_zeros(sim_list_find(&built_in_sims, "nbody", NULL), 2, 8),
                             "shape=file bodies=2 trails=0"));
}

// One for each sim, with an input if it takes one.
void add_scene_seeds(GPtrArray *seeds) {
    for (size_t i = 0; i < built_in_sims.count; i++) {
        const KsSim *sim = built_in_sims.at[i].sim;
        g_autoptr(Scene) scene =
            input_kind_of(sim)->takes_file ? scene_with_zeros(sim, 8, 8) : scene_new(sim);
        if (sim->sample_examples)
            scene->input->class_names = g_strsplit("cat dog", " ", 0);
        if (sim->plays_video)
            scene->input->path = g_strdup("/a film.mp4");
        if (setting_find(sim, "model", NULL) >= 0 && sim->still_in_colour)
            scene->param_file = input_file_new("model", 1, 60);
        g_assert_true(!sim->input_settings || scene_assign(scene, sim->input_settings, NULL));
        char *text = scene_to_text(&built_in_sims, scene, 7);
        g_ptr_array_add(seeds, g_bytes_new_take(text, strlen(text)));
    }
}
