// Random numbers without state: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//
// Philox scrambles a counter under a key. Ours is made of the element, the step and the draw, so a
// number depends on what it is for, and never on which thread or device asks for it, or when.
#ifndef RANDOM_H
#define RANDOM_H

#define PHILOX_ROUNDS 10
#define PHILOX_MULTIPLIER_0 0xD2511F53U
#define PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define PHILOX_KEY_STEP_0 0x9E3779B9U
#define PHILOX_KEY_STEP_1 0xBB67AE85U

typedef struct {
    uint word[4];
} RandomBlock;

static inline RandomBlock philox(uint a, uint b, uint c, uint d, uint key_0, uint key_1) {
#pragma unroll
    for (int i = 0; i < PHILOX_ROUNDS; i++) {
        const ulong first = (ulong)a * PHILOX_MULTIPLIER_0;
        const ulong second = (ulong)c * PHILOX_MULTIPLIER_1;
        a = (uint)(second >> 32) ^ b ^ key_0;
        b = (uint)second;
        c = (uint)(first >> 32) ^ d ^ key_1;
        d = (uint)first;
        key_0 += PHILOX_KEY_STEP_0;
        key_1 += PHILOX_KEY_STEP_1;
    }
    const RandomBlock block = {{a, b, c, d}};
    return block;
}

// 128 random bits for an element. `draw`, from 0 to 255, tells that element's blocks apart.
//
// The draw sits in a word that the first round does not multiply. So when a thread takes several
// blocks, the compiler shares five of the twenty multiplications among them.
static inline RandomBlock random_block(KsRandom key, ulong element, uint draw) {
    return philox((uint)element, key.stream | draw, key.step, (uint)(element >> 32), key.seed[0],
                  key.seed[1]);
}

enum { BATCH_BLOCKS = 8 };

typedef struct {
    uint word[4][BATCH_BLOCKS];
} RandomBatch;

// An element's first eight blocks, side by side. A CPU makes them all at once, in vectors.
#if defined(__AVX2__) && !defined(KS_KERNEL_BUILD)
#include "random_avx2.h"
#else
static inline RandomBatch random_batch(KsRandom key, ulong element) {
    RandomBatch batch;
    KS_SIDE_BY_SIDE
    for (uint draw = 0; draw < BATCH_BLOCKS; draw++) {
        const RandomBlock block = random_block(key, element, draw);
        batch.word[0][draw] = block.word[0];
        batch.word[1][draw] = block.word[1];
        batch.word[2][draw] = block.word[2];
        batch.word[3][draw] = block.word[3];
    }
    return batch;
}
#endif

#endif
