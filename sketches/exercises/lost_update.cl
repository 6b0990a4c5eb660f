// Exercise: a million darts land on this board at every step. Why are fewer counted?
//
//: param darts = 1048576, 1 to 16777216
//: result uint board[16][16]
//: result uint counted
//: step throw_darts over darts
//: step add_up
//: view board
#include "random.h"

// The sum of two dice favours the middle.
kernel void throw_darts(global uint *board, KsRandom key) {
    const RandomBlock dice = random_block(key, get_global_id(0), 0);
    const uint x = (dice.word[0] % 128 + dice.word[1] % 128) / 16;
    const uint y = (dice.word[2] % 128 + dice.word[3] % 128) / 16;
    board[y * 16 + x] += 1;
}

kernel void add_up(global uint *counted, global const uint *board) {
    atomic_add(counted, board[get_global_id(1) * 16 + get_global_id(0)]);
}
