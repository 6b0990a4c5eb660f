#include "targets.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

#include "cli/built_ins.h"
#include "compile/dialect.h"
#include "core/checkpoint.h"
#include "core/input_reader.h"
#include "core/scene_ini.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "io/array.h"
#include "io/file.h"
#include "io/npy_header.h"
#include "io/numpy.h"
#include "media/array_file.h"
#include "media/raster_convert.h"
#include "media/raster_file.h"
#include "session/tour.h"
#include "session/tour_file.h"
#include "session/tour_scene.h"
#include "simt/checker.h"
#include "simt/kernel_fault.h"
#include "user/count_limits.h"
#include "user/recording_sim.h"
#include "user/sketch.h"

static bool read_input(const char *sim_name, Specimen specimen, GError **error) {
    const KsSim *sim = sim_list_find(&built_in_sims, sim_name, NULL);
    g_autoptr(Scene) scene = scene_new(sim);
    if (!scene_open_input(scene, specimen.path, error) || !scene_update_input(scene, error))
        return false;
    const InputFile *input = scene->input;
    size_t size = 0;
    const double *values = g_bytes_get_data(input->values, &size);
    g_assert_true(size > 0 && size == input->rows * input->columns * sizeof *values);
    for (size_t i = 0; i < size / sizeof *values; i++)
        g_assert_true(isfinite(values[i]));
    if (scene->input_kind->check)
        g_assert_true(scene->input_kind->check(input, NULL)); // Or its checkpoint would not open.
    return true;
}

static bool read_bodies(Specimen specimen, GError **error) {
    return read_input("nbody", specimen, error);
}

static bool read_examples(Specimen specimen, GError **error) {
    return read_input("knn", specimen, error);
}

static bool read_array_as(KsType type, Specimen specimen, GError **error) {
    g_autoptr(Array) array = array_read(specimen.path, type, 1, error);
    g_assert_true(!array ||
                  (double)g_bytes_get_size(array->values) == shape_bytes(type, array->shape));
    return array != NULL;
}

static bool read_array(Specimen specimen, GError **error) {
    static const KsType narrower[] = {KS_U8, KS_I32, KS_I64, KS_U64, KS_F32};
    read_array_as(narrower[specimen.size % G_N_ELEMENTS(narrower)], specimen, NULL);
    return read_array_as(KS_F64, specimen, error);
}

// What is no longer a TIFF, FITS or NumPy file would go to FFmpeg, which is not ours to fuzz.
static bool read_raster(Specimen specimen, GError **error) {
    enum { MAX_PIXELS = 1 << 14 };
    g_autoptr(MediaSource) source = media_source_open(specimen.path, NULL);
    if (raster_format_of(source) == RASTER_NONE)
        return refusal(error, "it is not a raster");
    G_GNUC_UNUSED g_autoptr(Raster) second = raster_read(source, 2, MAX_PIXELS, NULL);
    g_autoptr(Raster) raster = raster_read(source, 1, MAX_PIXELS, error);
    if (!raster)
        return false;
    for (StillReadMode mode = STILL_AS_GREY; mode <= STILL_AS_DEEP_RGBA; mode++) {
        g_autoptr(Still) still = raster_to_still(raster, mode, NULL);
        g_assert_true(isfinite(still->units.offset) && isnormal(still->units.scale));
    }
    G_GNUC_UNUSED g_autoptr(Array) array = raster_to_array(raster, KS_I16, 4, NULL);
    return true;
}

static bool read_model(Specimen specimen, GError **error) {
    KsSim sim = *sim_list_find(&built_in_sims, "waifu2x", NULL);
    sim.sample_still = NULL; // Decoding it would take most of the time.
    const KsParam *param = &sim.params[setting_find(&sim, "model", NULL)];
    g_autoptr(InputFile) model = input_file_of_param(&sim, param, specimen.path, error);
    return model != NULL;
}

static bool read_checkpoint(Specimen specimen, GError **error) {
    g_autoptr(Snapshot) snapshot =
        checkpoint_load(&built_in_sims, specimen.path, NULL, NULL, error);
    const KsSim *sim = snapshot ? snapshot->scene->sim : NULL;
    for (size_t i = 0; sim && i < sim->buffers_count; i++)
        g_assert_true(snapshot->contents->pdata[i] || !buffer_is_state(sim->buffers[i]) ||
                      sim->buffers[i]->is_optional);
    return snapshot != NULL;
}

static NpzEntry zeros(const char *name, KsType type, KsShape shape) {
    const size_t size = (size_t)fmin(shape_bytes(type, shape), 1 << 16);
    return (NpzEntry){name, type_numpy_name(type), shape,
                      g_bytes_new_take(g_malloc0(size + 1), size)};
}

// Opens the text as a checkpoint with the input that it describes, which lays its buffers out. It
// has no state, and so is refused in the end.
static void open_without_state(const char *text, const Scene *scene) {
    const InputFile *input = scene->input ? scene->input : &(InputFile){.rows = 1, .columns = 1};
    g_autofree char *text_type = g_strdup_printf("|S%zu", strlen(text));
    const NpzEntry entries[] = {
        {"scene", text_type, {0}, g_bytes_new_static(text, strlen(text))},
        zeros("input", scene->input_kind->type, KS_SHAPE(input->rows, input->columns)),
        zeros("file", KS_U8, KS_SHAPE(scene->param_file ? scene->param_file->columns : 1)),
    };
    g_autoptr(Scrap) path = scrap_new(".npz");
    g_assert_true(npz_write(path, entries, G_N_ELEMENTS(entries), NULL));
    read_checkpoint((Specimen){path}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        g_bytes_unref(entries[i].data);
}

// A zip's checksums keep most mutations away from the text within it.
static bool read_checkpoint_scene(Specimen specimen, GError **error) {
    uint64_t step = 0;
    g_autoptr(Scene) scene = scene_from_text(&built_in_sims, specimen.text, NULL, &step, error);
    if (scene)
        open_without_state(specimen.text, scene);
    return scene != NULL;
}

static void write_in(const char *folder, const char *name, const void *bytes, size_t size) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// The text is the index, in a folder with one array and one source.
static bool read_recording(Specimen specimen, GError **error) {
    static const char source[] = "kernel void k(global float *a, int n) {}";
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_autoptr(GByteArray) array = g_bytes_unref_to_array(npy_header_format("<f4", KS_SHAPE(12)));
    g_byte_array_append(array, (const uint8_t[12 * sizeof(float)]){0}, 12 * sizeof(float));
    write_in(folder, "arrays/1.npy", array->data, array->len);
    write_in(folder, "sources/k.cl", source, strlen(source));
    write_in(folder, "launches.jsonl", specimen.text, strlen(specimen.text));
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    g_autoptr(SourceSet) source_set = recording_read_sources(folder, NULL);
    RecordingSim *opened = recording_sim_new(source_set, sources, error);
    remove_tree(folder);
    if (!opened)
        return false;
    Scene *scene = scene_new(recording_sim_of(opened));
    g_autofree KsShape *shapes = scene_layout(scene, NULL);
    g_assert_nonnull(shapes);
    scene_free(scene);
    recording_sim_free(opened);
    return true;
}

static bool read_sketch(Specimen specimen, GError **error) {
    const char *name = strstr(specimen.text, "__global__") ? "sketch.cu" : "sketch.cl";
    g_autoptr(SourceSet) source_set = source_set_of_text(name, specimen.text);
    g_autoptr(Source) source =
        source_set_source(source_set, &(KsProgram){.path = name}, NULL, NULL);
    if (source) {
        g_free(dialect_translate(source, DIALECT_CUDA));
        g_free(dialect_translate(source, DIALECT_C));
    }
    Sketch *sketch = sketch_read(source_set, (char *[]){"GIVEN=4", NULL}, error);
    if (!sketch)
        return false;
    Scene *scene = scene_new(sketch_sim(sketch));
    g_free(scene_layout(scene, NULL));
    g_free(scene_to_text(&built_in_sims, scene, 0));
    scene_free(scene);
    sketch_free(sketch);
    return true;
}

static bool read_assignment(Specimen specimen, GError **error) {
    g_autoptr(Assignment) assignment = assignment_read(specimen.path, error);
    return assignment && limits_check(assignment->sketch, error);
}

// Checking a tour opens the files that it names, which have targets of their own. So only a tour
// that names none is checked.
static bool read_tour(Specimen specimen, GError **error) {
    g_autoptr(Tour) tour = tour_read(&all_commands, specimen.path, error);
    const bool may_name_files = g_regex_match_simple("input|checkpoint|model|open", specimen.text,
                                                     G_REGEX_RAW | G_REGEX_CASELESS, 0);
    return tour && (may_name_files || tour_check(&built_in_sims, tour, NULL, NULL, error));
}

// Each kernel also runs for a moment under the checks, with a small buffer for every pointer.
static void check_ptx_kernel(const SimtModule *module, const Program *program) {
    enum { MAX_PARAMETERS = 8, INSTRUCTIONS = 2000, MAX_BYTES = 1 << 16 };
    const Function *kernel = function_at(program, 0);
    if (program->parameter_count > MAX_PARAMETERS || kernel->frame_size > MAX_BYTES)
        return;
    g_autoptr(DryRun) run = dry_run_new(module);
    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(1024), 1024);
    const CheckedBuffer buffer = {dry_run_add_buffer(run, zeros)};
    void *arguments[MAX_PARAMETERS];
    size_t sizes[MAX_PARAMETERS];
    for (unsigned i = 0; i < program->parameter_count; i++) {
        arguments[i] = (void *)&buffer.address;
        sizes[i] =
            MIN(g_array_index(program->group_regions, Region, i + 1).size, sizeof buffer.address);
    }
    FILE *nowhere = fopen("/dev/null", "w");
    const LaunchPlan plan = {{module, program, NULL, {2, 1, 1}, {36, 1, 1}, 64, nowhere},
                             arguments,
                             sizes,
                             program->parameter_count,
                             MAX_BYTES,
                             .max_instructions = INSTRUCTIONS};
    g_autoptr(Launch) launch = check_launch(run, plan, (Budget){INSTRUCTIONS}, &buffer, 1, NULL);
    if (launch && launch_outcome(launch)->fault.text)
        g_free(
            kernel_fault_message(&launch_outcome(launch)->fault, launch_grid(launch), &(Fault){0}));
    fclose(nowhere);
}

static bool read_ptx(Specimen specimen, GError **error) {
    const Source source = {"#line 1 \"a.cu\"\none\ntwo\n", .is_cuda_c = true};
    g_autoptr(AddressSpace) space = address_space_new(0);
    g_autoptr(SimtModule) module = simt_module_load(specimen.text, &source, space, error);
    g_autoptr(GList) programs = module ? g_hash_table_get_values(module->programs) : NULL;
    for (const GList *program = programs; program; program = program->next)
        check_ptx_kernel(module, program->data);
    return module != NULL;
}

const Target targets[] = {
    {"bodies",
     ".csv",
     read_bodies,
     {"mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1e-3,1.5,0,0,0,-0.8,0\n",
      "\xEF\xBB\xBFTwo stars\r\nname;\"V_x (km/s)\";vy;vz;x;y;z;Mass\r\n"
      "\"A\nB\";1,5;0;0;1.234,5;0;0;2\r\n",
      "# x y z vx vy vz mass\n1 2 3\t4 5 6 7\n\n# more\n7 6 5 4 3 2 1"}},
    {"tipsy", ".tipsy", read_bodies, .add_seeds = add_tipsy_seeds},
    {"examples",
     ".csv",
     read_examples,
     {"x,y,class\n1,2,cat\n3.5,4,\"'=dog\"\n5,6,?\n", "2,1,2,2\n0.5,1,0\n2,3,1\n4,5,-1\n",
      "2,2,oak,elm\n1.5,2,0\n3,4,1\n", ",0,1,label\n0,1.5,2,a\n1,3,4,NA\n",
      "Pets\n# length;weight;type\n1,5;1.234,5;Cat\r\n2;3;dog\r\n4;5\r\n"}},
    {"grid",
     ".csv",
     read_array,
     {"1,2,3\n4,5,6\n", ",0,1\n0,1.5,nan\n1,-inf,2e3\n", "Title\nx;y\n\"1,5\";1.234,5\n2;3\n",
      "# a b\n1 2\r\n3\t18446744073709551615\r\n", "length (mm)\n1,5\n2\n"}},
    {"npy", ".npy", read_array, .add_seeds = add_npy_seeds},
    {"tiff", ".tif", read_raster, .add_seeds = add_tiff_seeds},
    {"fits", ".fits", read_raster, .add_seeds = add_fits_seeds},
    {"npy_picture", ".npy", read_raster, .add_seeds = add_npy_picture_seeds},
    {"model",
     ".json",
     read_model,
     {"[{\"nInputPlane\":1,\"nOutputPlane\":1,\"kW\":3,\"kH\":3.0,\"bias\":[0.5],"
      "\"weight\":[[[[0,0,0],[0,1,0],[0,0,-1e-2]]]]}]"},
     add_model_seeds},
    {"checkpoint", ".npz", read_checkpoint, .add_seeds = add_checkpoint_seeds},
    {"checkpoint_scene", ".ini", read_checkpoint_scene, .add_seeds = add_scene_seeds},
    {"tour",
     ".ini",
     read_tour,
     {"\xEF\xBB\xBFTitle\r\n[Kernelscope]\r\nformat=1\r\nsim: 'ising' ; why\r\nseed = "
      "4\r\n[params]\r\nsize=36\r\n"
      "[view]\r\nzoom = 2,5\r\npanel = off\r\ninspect = spins\r\n",
      "seconds = 2\ntitle = T\n[stop 1]\nsim = pi\npreset = 2\ncaption = One\n  more\n"
      "at = 3: set samples=8\nafter = 1.5: zoom 2 0 0\n[stop]\ncommand = kernel "
      "plain\n[params]\ngroups = 4\n",
      "[stop]\nsim = a.cl\ndefine = A=1\n[stop]\nsim = nbody\ninput = "
      "\"file:///a%20b.csv\"\ncheckpoint = ~/c.npz\n"}},
    {"sketch",
     ".cl",
     read_sketch,
     {"// Heat.\n//: title Heat\n//: param float rate = 0.2f, 0 to 1 \"Help\"\n"
      "//: param int n = 1 << 3\n//: buffer real a[n][SIDE]\n//: scratch float b[n, SIDE]\n"
      "//: result uint total\n//: start clear a\n//: step spread(a, b, rate * (step % 2)) over n\n"
      "//: step swap a, b\n//: view a log 0.1 to 1\n//: view b\n//: speed 2\n//: tolerance 1e-3\n"
      "#include \"random.h\"\n#ifndef GIVEN\n#define GIVEN 2\n#elif 0\n#else\n#endif\n"
      "#define SIDE (GIVEN * 2)\ntypedef float real;\n"
      "kernel void spread(global const real *restrict a, global float *b, float rate) {\n"
      "#pragma unroll\n local int t[4]; /* c */ static constant int k = '\\''; }\n",
      "//: buffer float4 p[64]\n//: step move group 8\n//: drag poke(p, {x, y}, local 4, key)\n"
      "//: view p.x dots\n//: view p colour\n"
      "__kernel __attribute__((x(1))) void move(global float4 p[], int count) {"
      " p[0] = (float4)(1); }\n"
      "kernel void poke(global float4 *p, float2 at, local int *room, KsRandom key) {}\n",
      "//: buffer unsigned int v[0x10]\n//: step add over 16, 1 group 4 shared 64\n"
      "#include \"cuda_fp16.h\"\nstatic __global__ void __launch_bounds__(4) add(unsigned *v) {}\n"
      "template <int N> __global__ void other(int n = 1);\n"}},
    {"assignment",
     ".cu",
     read_assignment,
     {"//: param n = 8, 1 to 99\n//: buffer float in[n]\n//: buffer int out[n][2]\n//: random in "
      "-1 to 2.5\n"
      "//: step k over n\n//: answer out, in\n//: case a-1 2 n = 5, seed=3 // A comment.\n//: case "
      "b 0.5 points\n"
      "//: limit c 1 \"Help.\" max_sectors <= 4 && in_max_reads + barriers < n\n//: instructions "
      "1e5\n"
      "//: preset p \"Help.\" n=3\n//: rate 2 * n \"GB/s\"\n//: bench n=9\n"
      "__global__ void k(int *out, const float *in) {}\n"}},
    {"recording",
     ".jsonl",
     read_recording,
     {"{\"kernelscope_recording\": 1, \"language\": \"cuda\", \"command\": [\"p\"]}\n"
      "{\"launch\": 1, \"kernel\": \"void k<4>(float*, int)\", \"threads\": [4, 3, 1], "
      "\"group\": [2, 1, 1], \"shared_bytes\": 0, \"arguments\": [{\"name\": \"a\", \"type\": "
      "\"float*\", \"bytes\": \"AAAAAAAAAAA=\", \"pointers\": [{\"byte\": 0, \"buffer\": 0, "
      "\"offset\": 4}]}, {\"name\": \"n\", \"type\": \"int\", \"bytes\": \"BAAAAA==\"}], "
      "\"buffers\": [{\"name\": \"a\", \"before\": \"arrays/1.npy\", \"after\": null, "
      "\"variable\": \"v\"}], \"source\": \"k.cl\", \"defines\": [\"N=1\"], \"options\": "
      "[\"-cl-mad-enable\"], \"dimensions\": 3}\n{\"end\": null}\n"}},
    {"ptx",
     ".ptx",
     read_ptx,
     {".version 7.5 .target sm_75, debug .address_size 64 .file 1 \"./a.cu\"\n"
      ".global .align 4 .u32 n = 3; .global .u64 p = generic(n); .const .b8 t[4] = {1, 2};\n"
      ".extern .shared .align 16 .b8 dyn[];\n"
      ".visible .entry k(.param .u64 .ptr .global .align 4 a, .param .u32 b) .maxntid 64, 1, 1 {\n"
      ".reg .pred %p<3>; .reg .b32 %r<6>; .reg .b64 %rd<4>; .reg .f32 %f; .reg .b16 %h;\n"
      ".shared .align 4 .b8 _ZZ1kE1s[256]; .local .align 8 .b8 depot[16];\n"
      ".loc 1 1 0 ld.param.u64 %rd1, [a]; mov.u32 %r1, %tid.x; mul.wide.s32 %rd2, %r1, 4;\n"
      "add.s64 %rd3, %rd1, %rd2; mov.u32 %r2, _ZZ1kE1s; mad.lo.s32 %r2, %r1, 4, %r2;\n"
      "L: ld.volatile.global.v2.u32 {%r3, _}, [%rd1+8]; st.shared.u32 [%r2], %r3; bar.sync 0;\n"
      "shfl.sync.bfly.b32 %r4|%p2, %r1, 1, 31, -1; cvt.rz.sat.f32.s32 %f, %r4;\n"
      "fma.rn.ftz.f32 %f, %f, 0f3F800000, 1.5e-3; cvt.rn.f16.f32 %h, %f; membar.gl;\n"
      "atom.global.add.u32 %r5, [%rd1], 1; setp.lt.and.u32 %p1, %r5, 90, !%p2; @%p1 bra L;\n"
      ".loc 1 2 3, function_name f, inlined_at 1 1 1 mov.u64 %rd2, depot;\n"
      "ks_array %rd2, %rd2, 8, own, (2); st.u8 [%rd2+7], %r1; st.global.f32 [%rd3+16], %f; ret; }\n"
      ".section .debug_str { .b8 0 }\n",
      ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);\n"
      ".global .b8 $str[9] = {37, 53, 100, 37, 42, 115, 37, 102};\n"
      ".func (.param .b32 r) f(.param .b32 x) { .reg .b32 %r; .reg .pred %p;\n"
      "ld.param.b32 %r, [x]; setp.eq.b32 %p, %r, 0; @%p bra E; sub.cc.u32 %r, %r, 1;\n"
      "{ .param .b32 a; .param .b32 b; st.param.b32 [a], %r; call.uni (b), f, (a); }\n"
      "E: st.param.b32 [r+0], %r; ret; }\n"
      ".entry k() { .reg .b32 %r; .reg .b64 %d; .reg .pred %p; mov.u32 %r, %laneid;\n"
      "T: .branchtargets A, B; brx.idx %r, T; A: bar.warp.sync 1; B: mov.u64 %d, f;\n"
      "{ .param .b32 a; .param .b32 b; P: .callprototype (.param .b32 _) _ (.param .b32 _);\n"
      "st.param.b32 [a], %r; call (b), %d, (a), P; } vote.sync.any.pred %p, %p, -1;\n"
      "{ .param .b64 a; .param .b64 b; .param .b32 c; st.param.b64 [a], $str;\n"
      "call (c), vprintf, (a, b); } bar.red.popc.u32 %r, 0, %p; mov.b64 {%r, _}, %d; exit; }\n"}},
};
const size_t target_count = G_N_ELEMENTS(targets);

GPtrArray *target_seeds(const Target *target) {
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(target->texts) && target->texts[i]; i++)
        g_ptr_array_add(seeds, g_bytes_new_static(target->texts[i], strlen(target->texts[i])));
    if (target->add_seeds)
        target->add_seeds(seeds);
    return seeds;
}

bool target_read(const Target *target, const void *bytes, size_t size, GError **error) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(Scrap) path = scrap_new(target->extension);
    g_autofree char *text = g_strndup(size > 0 ? bytes : "", size);
    g_assert_true(g_file_set_contents_full(path, size > 0 ? bytes : "", (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    GError *why = NULL;
    const bool is_accepted = target->read((Specimen){path, text, size}, &why);
    g_assert_true(is_accepted ? !why : why && why->code == STATUS_REFUSED && *why->message);
    if (why)
        g_propagate_error(error, why);
    return is_accepted;
}

// The host remembers the name of every file that it reads, so a long run must use few of them.
Scrap *scrap_new(const char *extension) {
    static GData *last_paths;
    char *path = g_strdup(g_datalist_get_data(&last_paths, extension));
    int file = path ? open(path, O_CREAT | O_EXCL | O_WRONLY, 0600) : -1;
    if (file < 0) {
        g_autofree char *pattern = g_strconcat("kernelscope-XXXXXX", extension, NULL);
        g_clear_pointer(&path, g_free);
        file = g_file_open_tmp(pattern, &path, NULL);
        g_datalist_set_data_full(&last_paths, extension, g_strdup(path), g_free);
    }
    g_assert_true(g_close(file, NULL));
    return path;
}

void scrap_free(Scrap *path) {
    g_remove(path);
    g_free(path);
}
