#include "snake/snake.h"
void snake_draw(KsRun *run) {
    (void)run;
}
void snake_plot(KsRun *run) {
    (void)run;
}
