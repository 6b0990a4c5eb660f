// The seeds that are not plain text, or that follow the sims' own tables.
#include <string.h>

#include "cli/built_ins.h"
#include "core/checkpoint.h"
#include "core/scene_ini.h"
#include "core/settings.h"
#include "io/file.h"
#include "targets.h"
#include "tiffs.h"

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

void add_npy_picture_seeds(GPtrArray *seeds) {
    g_ptr_array_add(seeds, npy_of(1, "{'descr':'<f4','fortran_order':False,'shape':(2,3)}", 24));
    g_ptr_array_add(seeds, npy_of(1, "{'descr':'>i2','fortran_order':True,'shape':(2,1,2)}", 8));
    g_ptr_array_add(seeds, npy_of(1, "{'descr':'|u1','fortran_order':False,'shape':(1,2,4)}", 8));
}

void add_tiff_seeds(GPtrArray *seeds) {
    static uint16_t palette[768] = {1, 2, 3};
    static const double values[5 * PAGE_PIXELS] = {1, 0, 1, 1, 1};
    static const Page pages[] = {
        {1, .min_is_white = true, .orientation = ORIENTATION_RIGHTTOP},
        {4, 0, 1, PHOTOMETRIC_PALETTE, .compression = COMPRESSION_PACKBITS, .palette = palette},
        {12, SAMPLEFORMAT_INT, .is_tiled = true, .compression = COMPRESSION_LZW},
        {32,
         SAMPLEFORMAT_IEEEFP,
         4,
         PHOTOMETRIC_RGB,
         .is_planar = true,
         .compression = COMPRESSION_ADOBE_DEFLATE,
         .extra_count = 1,
         {EXTRASAMPLE_ASSOCALPHA}},
        {16, 0, 4, PHOTOMETRIC_SEPARATED, .compression = COMPRESSION_LZW},
        {8, 0, 3, PHOTOMETRIC_YCBCR, .compression = COMPRESSION_JPEG},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autoptr(Scrap) path = scrap_new(".tif");
        TIFF *tiff = TIFFOpen(path, i % 2 ? "wb8" : "w");
        add_page(tiff, pages[i], values);
        if (i == 0)
            add_page(tiff, pages[1], values);
        TIFFClose(tiff);
        g_ptr_array_add(seeds, file_read_unprotected(path, SIZE_MAX, NULL));
    }
}

void add_fits_seeds(GPtrArray *seeds) {
    enum { BLOCK_BYTES = 2880 };
    static const char *const headers[] = {
        "SIMPLE  = T,BITPIX  = -32,NAXIS   = 3,NAXIS1  = 2,NAXIS2  = 2,NAXIS3  = 2,BSCALE  = 1D3",
        "SIMPLE  = T,BITPIX  = 16,NAXIS   = 3,NAXIS1  = 2,NAXIS2  = 2,NAXIS3  = 4,CTYPE3  = 'RGB',"
        "BZERO   = 32768,BLANK   = 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        GString *file = g_string_new(NULL);
        g_auto(GStrv) cards = g_strsplit(headers[i], ",", 0);
        for (char **card = cards; *card; card++)
            g_string_append_printf(file, "%-80s", *card);
        g_string_append_printf(file, "%-*s%32s", (int)(BLOCK_BYTES - file->len), "END", "data");
        g_ptr_array_add(seeds, g_string_free_to_bytes(file));
    }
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
