// Takes numbers through the conversions that the float build does by their bits.
#include "real.h"

typedef struct {
    Wide wide;
    real number;
} Both;

// Each becomes the conversion of the other.
kernel void convert_both(global Both *both) {
    const Both given = both[get_global_id(0)];
    both[get_global_id(0)].wide = widen(given.number);
    both[get_global_id(0)].number = narrow(given.wide);
}
