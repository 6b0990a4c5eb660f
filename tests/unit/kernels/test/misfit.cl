// The snake's criterion, for tallies that no image in a test is large enough to have.
#include "snake/criterion.h"

kernel void misfits(global Snake *snakes) {
    global Snake *snake = &snakes[get_global_id(0)];
    const Rules rules = {snake->nodes, snake->padding, 0, {0, 0, 0, 0}, 0, 0};
    snake->misfit = region_misfit(snake->inside, rules);
}
