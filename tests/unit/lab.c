#include "lab.h"

Engine *start_lab(const char *sim, const char *device_id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *settings = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return start_sim(built_in_sim(sim), device_id, settings);
}

double observed(const Engine *engine, const char *name) {
    const KsSim *sim = engine_sim(engine);
    const int found = names_find(NAMES(sim->observables, sim->observables_count), name, "", NULL);
    assert_true(found >= 0);
    return engine_observables(engine)->values[found];
}

GBytes *read_named(Engine *engine, const char *buffer) {
    const KsSim *sim = engine_sim(engine);
    return read_buffer(engine, sim->buffers[buffer_find(sim, buffer, NULL)]);
}

uint32_t philox_word(uint64_t step, uint64_t place) {
    uint32_t counter[] = {(uint32_t)(place / 32), place / 4 % 8, (uint32_t)step,
                          (uint32_t)(place >> 37)};
    uint32_t key[] = {1, 0};
    for (int turn = 0; turn < 10; turn++, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
        const uint64_t products[] = {0xD2511F53ULL * counter[0], 0xCD9E8D57ULL * counter[2]};
        counter[0] = (uint32_t)(products[1] >> 32) ^ counter[1] ^ key[0];
        counter[2] = (uint32_t)(products[0] >> 32) ^ counter[3] ^ key[1];
        counter[1] = (uint32_t)products[1];
        counter[3] = (uint32_t)products[0];
    }
    return counter[place % 4];
}
