#include "cli/built_ins.h"

#include "core/self_test.h"
#include "debug/debug_commands.h"
#include "debug/trace_commands.h"
#include "session/sim_commands.h"
#include "session/sim_switcher.h"
#include "session/tour_player.h"
#include "ui/screen_capture.h"
#include "ui/view_commands.h"

extern const KsSim ising_sim, nbody_sim, histogram_sim, tracker_sim, snake_sim, pi_sim,
    splutter_sim, segments_sim, matmul_sim, knn_sim, waifu2x_sim;

static const BuiltInSim sims[] = {
    {&ising_sim, {"size=300", "rule", 2}},
    {&nbody_sim, {"shape=plummer bodies=2500 dt=0.01 softening=0.05", "precision law", 1}},
    {&histogram_sim, {"", "", 1}},
    {&tracker_sim, {"particles=100", "", 2}},
    {&snake_sim, {"", "model", 4}},
    {&pi_sim, {"samples=100003 groups=8", "type", 1}},
    {&splutter_sim, {"cells=1000 increments=100003 groups=8", "", 1}},
    {&segments_sim, {"count=700 distance=0.01 groups=8", "", 1}},
    {&matmul_sim, {"m=150 n=140 k=70 fill=random tile=0", "", 1}},
    {&knn_sim, {"data=random labelled=700 unlabelled=150 dimensions=9", "", 1}},
    {&waifu2x_sim, {"tile=32", "", 1}},
};
const SimList built_in_sims = {sims, G_N_ELEMENTS(sims)};

static const CommandGroup *const groups[] = {
    &sim_commands,   &switcher_commands, &tour_commands,    &debug_commands,  &trace_commands,
    &panel_commands, &camera_commands,   &capture_commands, &window_commands,
};
const CommandTable all_commands = {groups, G_N_ELEMENTS(groups)};

EngineContext built_in_context(DeviceRegistry *registry, EngineHooks *hooks) {
    return (EngineContext){registry, &built_in_sims, self_test_rung, hooks};
}
