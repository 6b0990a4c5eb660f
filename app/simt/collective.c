#include "simt/collective.h"

#include <string.h>

// The values of the lanes that take part, from whichever paths they are on.
typedef struct {
    Meeting meeting;
    Collective mode;
    uint64_t values[WARP_SIZE];
    uint32_t selectors[WARP_SIZE], limits[WARP_SIZE]; // A shuffle's other two sources.
    uint32_t results[2][WARP_SIZE];
} Exchange;

static void gather(Exchange *exchange, const Warp *warp, const Path *path) {
    const Instruction *instruction = path_instruction(warp, path);
    const void *values = path_operand(warp, path, instruction->sources[0]);
    const uint32_t *selectors = path_operand(warp, path, instruction->sources[1]);
    const uint32_t *limits = path_operand(warp, path, instruction->sources[2]);
    const uint32_t *masks = path_operand(warp, path, instruction->sources[MASK_SOURCE]);
    EACH_LANE (lane, path->lanes) {
        exchange->values[lane] = instruction->size == 8 ? ((const uint64_t *)values)[lane]
                                                        : ((const uint32_t *)values)[lane];
        exchange->selectors[lane] = selectors[lane];
        exchange->limits[lane] = limits[lane];
        exchange->meeting.masks[lane] = masks[lane];
    }
    exchange->meeting.lanes |= path->lanes;
}

static void scatter(const Exchange *exchange, const Warp *warp, Path *path) {
    for (unsigned i = 0; i < 2; i++) {
        uint32_t *results = path_operand(warp, path, path_instruction(warp, path)->results[i]);
        if (path->lanes == ALL_LANES)
            memcpy(results, exchange->results[i], ROW_32);
        else
            EACH_LANE (lane, path->lanes)
                results[lane] = exchange->results[i][lane];
    }
    path->state = PATH_READY;
    path->next++;
}

// A shuffle's `width` divides the warp into segments. The second byte of `limit` has the bits that
// number a segment, and the first the furthest lane within one. Beyond that, a lane reads itself.
static void shuffle(Exchange *exchange, unsigned lane) {
    Meeting *meeting = &exchange->meeting;
    const int selector = (int)(exchange->selectors[lane] % WARP_SIZE);
    const int segment_bits = (int)(exchange->limits[lane] >> 8) % WARP_SIZE;
    const int segment = (int)lane & segment_bits;
    const int furthest = segment | ((int)(exchange->limits[lane] % WARP_SIZE) & ~segment_bits);
    const int wanted = exchange->mode == SHUFFLE_UP          ? (int)lane - selector
                       : exchange->mode == SHUFFLE_DOWN      ? (int)lane + selector
                       : exchange->mode == SHUFFLE_BUTTERFLY ? (int)lane ^ selector
                                                             : segment | (selector & ~segment_bits);
    const bool is_in_range = exchange->mode == SHUFFLE_UP ? wanted >= furthest : wanted <= furthest;
    const unsigned source = meeting->sources[lane] = is_in_range ? (unsigned)wanted : lane;
    const bool is_defined = meeting->lanes >> source & 1;
    meeting->undefined |= (Lanes)!is_defined << lane;
    exchange->results[0][lane] = is_defined ? (uint32_t)exchange->values[source]
                                            : meeting->warp->group->grid->undefined_value;
    exchange->results[1][lane] = is_in_range;
}

static Lanes lanes_with_value(const Exchange *exchange, uint64_t value) {
    Lanes found = 0;
    EACH_LANE (lane, exchange->meeting.lanes)
        found |= (Lanes)(exchange->values[lane] == value) << lane;
    return found;
}

static void compute(Exchange *exchange) {
    const Collective mode = exchange->mode;
    const Lanes lanes = exchange->meeting.lanes;
    if (mode <= SHUFFLE_INDEX) {
        EACH_LANE (lane, lanes)
            shuffle(exchange, lane);
        return;
    }
    const Lanes all_true = lanes & ~lanes_with_value(exchange, 0);
    EACH_LANE (lane, lanes) {
        const Lanes members = exchange->meeting.masks[lane] & lanes;
        const Lanes chosen = members & (mode == MATCH_ANY || mode == MATCH_ALL
                                            ? lanes_with_value(exchange, exchange->values[lane])
                                            : all_true);
        exchange->results[0][lane] = mode == VOTE_ALL       ? chosen == members
                                     : mode == VOTE_ANY     ? chosen != 0
                                     : mode == VOTE_UNIFORM ? chosen == members || chosen == 0
                                     : mode == MATCH_ALL    ? (chosen == members) * members
                                                            : chosen;
        exchange->results[1][lane] = chosen == members;
    }
}

// Executes one collective for the paths that have these lanes.
static CollectiveResult execute(Warp *warp, Lanes lanes) {
    Exchange exchange;
    exchange.meeting.warp = warp;
    exchange.meeting.results = exchange.results[0];
    exchange.meeting.lanes = exchange.meeting.undefined = 0;
    exchange.mode = WARP_BARRIER;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->lanes & lanes) {
            gather(&exchange, warp, path);
            exchange.meeting.path = path;
            exchange.mode = path_instruction(warp, path)->mode;
        }
    }
    compute(&exchange);
    Observer *observer = warp->group->observer;
    if (observer && observer->collective && !observer->collective(observer, &exchange.meeting))
        return COLLECTIVE_STOPPED;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->lanes & lanes)
            scatter(&exchange, warp, path);
    return COLLECTIVE_DONE;
}

static const uint32_t *masks_of(const Warp *warp, const Path *path) {
    return path_operand(warp, path, path_instruction(warp, path)->sources[MASK_SOURCE]);
}

CollectiveResult collective_try(Warp *warp, Path *path) {
    const Lanes elsewhere = warp->live & ~path->lanes;
    const uint32_t *masks = masks_of(warp, path);
    EACH_LANE (lane, elsewhere ? path->lanes : 0)
        if (masks[lane] & elsewhere)
            return COLLECTIVE_WAITS;
    return execute(warp, path->lanes);
}

// Returns the waiting lanes that are at the same kind of collective, with the same mask.
static Lanes lanes_waiting_with(const Warp *warp, Collective mode, Lanes mask) {
    Lanes found = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_AT_COLLECTIVE && path_instruction(warp, path)->mode == mode)
            EACH_LANE (lane, path->lanes)
                found |= (Lanes)(masks_of(warp, path)[lane] == mask) << lane;
    return found;
}

// Splits paths, so that each has either none or only some of these lanes.
static void separate(Warp *warp, Lanes lanes) {
    for (unsigned i = warp->path_count; i-- > 0;) {
        Path *path = &warp->paths[i];
        if (path->lanes & lanes && path->lanes & ~lanes) {
            warp->paths[warp->path_count] = *path;
            warp->paths[warp->path_count++].lanes &= ~lanes;
            path->lanes &= lanes;
        }
    }
}

CollectiveResult collective_release(Warp *warp, bool insists) {
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        EACH_LANE (lane, path->state == PATH_AT_COLLECTIVE ? path->lanes : 0) {
            const Lanes mask = masks_of(warp, path)[lane];
            const Lanes arrived =
                lanes_waiting_with(warp, path_instruction(warp, path)->mode, mask);
            if (insists || (mask & warp->live & ~arrived) == 0) {
                separate(warp, arrived);
                return execute(warp, arrived);
            }
        }
    }
    return COLLECTIVE_WAITS;
}
