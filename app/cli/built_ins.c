#include "cli/built_ins.h"

#include "core/self_test.h"
#include "debug/debug_commands.h"
#include "debug/trace_commands.h"
#include "session/sim_commands.h"
#include "session/sim_switcher.h"
#include "session/tour_player.h"
#include "ui/screen_capture.h"
#include "ui/view_commands.h"
#include "user/sketch.h"

extern const KsSim ising_sim, nbody_sim, histogram_sim, tracker_sim, snake_sim, pi_sim,
    splutter_sim, segments_sim, matmul_sim, knn_sim, waifu2x_sim;

// The least GFLOPS of a laptop's CPU, of a GPU with memory of its own, and of a large one.
enum { CPU_GFLOPS = 200, GPU_GFLOPS = 4000, LARGE_GPU_GFLOPS = 25000 };

// clang-format off
static const BuiltInSim sims[] = {
    {&ising_sim, {"size=300", "rule", 2},
     {{LARGE_GPU_GFLOPS, "size=4096 speed=256"}, {GPU_GFLOPS, "size=2048 speed=64"}}},
    // Its number of bodies is automatic, and a video's size is the file's.
    {&nbody_sim, {"shape=plummer bodies=2500 dt=0.01 softening=0.05", "precision law forces", 1}},
    {&histogram_sim, {"", "", 1}},
    {&tracker_sim, {"particles=100", "", 2},
     {{GPU_GFLOPS, "particles=16384"}}},
    {&snake_sim, {"", "model", 4},
     {{LARGE_GPU_GFLOPS, "image=island size=12248 speed=0.25"},
      {GPU_GFLOPS, "image=island size=4000 speed=0.25"}}},
    {&pi_sim, {"samples=100003 groups=8", "type", 1},
     {{LARGE_GPU_GFLOPS, "samples=2147483648 groups=4096 group_size=256"},
      {GPU_GFLOPS, "samples=268435456 groups=1024 group_size=256"}}},
    {&splutter_sim, {"cells=1000 increments=100003 groups=8", "", 1},
     {{GPU_GFLOPS, "increments=67108864 group_size=256"}}},
    {&segments_sim, {"count=700 distance=0.01 groups=8", "", 1},
     {{LARGE_GPU_GFLOPS, "count=65536 length=0.03 distance=0.0002"},
      {GPU_GFLOPS, "count=16384 length=0.05 distance=0.0006"}}},
    {&matmul_sim, {"m=150 n=140 k=70 fill=random tile=0", "", 1},
     {{LARGE_GPU_GFLOPS, "m=6144 n=8192 k=4096 tile=2048 speed=0.0625"},
      {GPU_GFLOPS, "m=3072 n=4096 k=2048 tile=1024 speed=0.0625"},
      {CPU_GFLOPS, "m=768 n=1024 k=512 tile=256 speed=0.0625"}}},
    {&knn_sim, {"data=random labelled=700 unlabelled=150 dimensions=9", "", 1},
     {{GPU_GFLOPS, "data=blobs classes=6 labelled=60 unlabelled=60000 scatter=0 speed=0.5"}}},
    {&waifu2x_sim, {"tile=32", "", 1},
     {{GPU_GFLOPS, "image=wall tile=256"}}},
};
// clang-format on

// In the order of a course.
static const char *const lesson_names[] = {"transpose", "reduce", "convolve", "stencil",
                                           "scan",      "sort",   "spmv",     "bfs"};

static const KsSim *lesson(size_t index) {
    static Sketch *parsed[G_N_ELEMENTS(lesson_names)];
    if (g_once_init_enter(&parsed[index]))
        g_once_init_leave(&parsed[index], sketch_of_lesson(lesson_names[index]));
    return sketch_sim(parsed[index]);
}

const SimList built_in_sims = {sims, G_N_ELEMENTS(sims), lesson_names, G_N_ELEMENTS(lesson_names),
                               lesson};

static const CommandGroup *const groups[] = {
    &sim_commands,   &switcher_commands, &tour_commands,    &debug_commands,  &trace_commands,
    &panel_commands, &camera_commands,   &capture_commands, &window_commands,
};
const CommandTable all_commands = {groups, G_N_ELEMENTS(groups)};

EngineContext built_in_context(DeviceRegistry *registry, EngineHooks *hooks) {
    return (EngineContext){registry, &built_in_sims, self_test_rung, hooks};
}
