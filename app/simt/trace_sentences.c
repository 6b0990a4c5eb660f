#include "simt/trace_sentences.h"

// Returns how many lanes go to the most popular address.
static unsigned most_at_one_address(const TraceAccess *access) {
    unsigned most = 0;
    EACH_LANE (lane, access->lanes) {
        unsigned count = 0;
        EACH_LANE (other, access->lanes)
            count += access->offsets[other] == access->offsets[lane];
        most = MAX(most, count);
    }
    return most;
}

bool trace_access_is_poor(const TraceAccess *access) {
    return access->cost > access->ideal || access->stray ||
           (access->kind == TRACE_ATOMIC && most_at_one_address(access) > 1);
}

// Returns "32 lanes touch" or "1 lane touches".
static ShortString lanes_that(Lanes lanes, const char *verb) {
    const unsigned count = lane_count(lanes);
    ShortString text;
    g_snprintf(text.text, sizeof text.text, "%u lane%s %s%s", count, count == 1 ? "" : "s", verb,
               count == 1 ? plural_ending(verb, 2) : "");
    return text;
}

static char *stray_sentence(const TraceAccess *access, const TraceArray *array) {
    const uint64_t offset = (uint64_t)access->offsets[first_lane(access->stray)];
    if (access->kind == TRACE_SHUFFLE)
        return g_strdup_printf("%s a lane that takes no part.",
                               lanes_that(access->stray, "read").text);
    if (offset < array->size && offset % access->size != 0)
        return g_strdup_printf("%s a misaligned address.", lanes_that(access->stray, "use").text);
    return g_strdup_printf(
        "%s outside %s.",
        lanes_that(access->stray, access->kind == TRACE_LOAD ? "read" : "write").text,
        array->info.name ? array->info.name : "every array");
}

char *trace_access_sentence(const Trace *trace, const TraceAccess *access) {
    const TraceArray *array = trace_array(trace, access->array);
    const unsigned most = most_at_one_address(access);
    const bool is_broadcast =
        most > 1 && most == lane_count(access->lanes) && access->kind == TRACE_LOAD;
    const char *plural = access->cost == 1 ? "" : "s";
    if (access->stray)
        return stray_sentence(access, array);
    if (access->kind == TRACE_SHUFFLE)
        return g_strdup_printf("%s values, with no trip to memory.",
                               lanes_that(access->lanes, "exchange").text);
    if (access->kind == TRACE_ATOMIC && most > 1)
        return g_strdup_printf("%u of %u lanes update the same address.", most,
                               lane_count(access->lanes));
    if (access->kind == TRACE_ATOMIC)
        return g_strdup_printf("%s one address each.", lanes_that(access->lanes, "update").text);
    if (is_broadcast)
        return g_strdup_printf("%s one value: a broadcast.",
                               lanes_that(access->lanes, "read").text);
    if (array->space == SPACE_SHARED && access->cost > access->ideal)
        return g_strdup_printf("Bank conflict: %s %u wavefronts; %u would do.",
                               lanes_that(access->lanes, "need").text, access->cost, access->ideal);
    if (array->space == SPACE_SHARED)
        return g_strdup_printf("%s %u wavefront%s: no bank conflict.",
                               lanes_that(access->lanes, "need").text, access->cost, plural);
    if (array->space != SPACE_GLOBAL)
        return g_strdup_printf("%s constant memory.", lanes_that(access->lanes, "read").text);
    if (access->cost > access->ideal)
        return g_strdup_printf("%s %u sectors; %u would do.",
                               lanes_that(access->lanes, "touch").text, access->cost,
                               access->ideal);
    return g_strdup_printf("%s %u sector%s, the fewest possible.",
                           lanes_that(access->lanes, "touch").text, access->cost, plural);
}

char *trace_statement_sentence(const Trace *trace, uint64_t tick, unsigned warp) {
    const TraceStatement *statement = trace_statement(trace, tick, warp);
    const unsigned line = trace_line(trace, statement->place)->place.line;
    unsigned running = 0;
    for (unsigned other = 0; other < trace->warp_count; other++)
        running += other != warp && trace_statement(trace, tick, other)->active;
    if (!statement->live || (!statement->active && !statement->waiting))
        return g_strdup_printf("Warp %u %s.", warp, statement->live ? "waits" : "is done");
    if (!statement->active)
        return g_strdup_printf("Warp %u waits at the barrier in line %u, for %u other warp%s.",
                               warp, line, running, running == 1 ? "" : "s");
    if (statement->reaches_barrier)
        return g_strdup_printf("Warp %u reaches the barrier in line %u.", warp, line);
    const unsigned active = lane_count(statement->active);
    const unsigned masked = lane_count(statement->live & ~statement->active & ~statement->waiting);
    if (masked > 0)
        return g_strdup_printf("In warp %u, %s line %u, and a branch masks %u.", warp,
                               lanes_that(statement->active, "run").text, line, masked);
    return g_strdup_printf("In warp %u, %s%s line %u.", warp, active == WARP_SIZE ? "all " : "",
                           lanes_that(statement->active, "run").text, line);
}
