// Uses each part of the dialect. Inputs come from memory, so that no compiler folds them away.
#include "random.h"

constant uint primes[4] = {2, 3, 5, 7};

typedef struct {
    uint word[4];
    KsRandom key;
} Question;

// An item turns a counter into four random words in the same place.
kernel void scramble(global Question *questions) {
    const Question asked = questions[get_global_id(0)];
    const RandomBlock block =
        philox(asked.word[0], asked.word[1], asked.word[2], asked.word[3], &asked.key);
    for (uint i = 0; i < 4; i++)
        questions[get_global_id(0)].word[i] = block.word[i];
}

kernel void built_ins(global uint *words) {
    const uint bits = words[0];
    const uint zero = words[1];
    const int minus_five = (int)words[2];
    words[0] = popcount(bits);
    words[1] = clz(bits);
    words[2] = clz(zero);
    words[3] = mul_hi(bits, 0x80000000U);
    words[4] = rotate(bits, zero + 12);
    words[5] = rotate(bits, zero);
    words[6] = bitselect(bits, ~zero, 0xFF00U);
    words[7] = (uint)min(minus_five, 3);
    words[8] = max(bits, ~zero);
    words[9] = (uint)clamp(minus_five, -2, 2);
    words[10] = (uint)(sqrt((float)(minus_five * minus_five)) + 0.5F);
    words[11] = (uint)(100 * rsqrt((float)(zero + 16)) + 0.5F);
    words[12] = (uint)(((ulong)bits << 24) >> 32);
    words[13] = primes[zero + 2];
    words[14] = (uint)clz((ulong)bits);
    words[15] = (uint)clz((ulong)zero);
    words[16] = (uint)mul_hi((ulong)bits << 40, (ulong)bits << 8);
}

kernel void vectors(global uint *words) {
    const uint4 four = (uint4)(words[0], words[0] + 1, max(words[0], 20U), 4);
    const float2 two = (float2)((float)words[0], 0.5F);
    const uchar4 bytes = (uchar4)(1, 2, 3, (uchar)words[0]);
    ((global uint4 *)words)[0] = four;
    words[4] = (uint)(two.x * two.y);
    ((global uchar4 *)words)[5] = bytes;
    words[6] = sizeof(float4) + sizeof(int2);
}

kernel void atomics(global uint *words) {
    const uint item = get_global_id(0);
    atomic_add(&words[0], item);
    atomic_sub(&words[1], 2U);
    atomic_inc(&words[2]);
    atomic_or(&words[3], 1U << item);
    atomic_and(&words[4], ~(1U << item));
    atomic_xor(&words[5], 3U << item);
    atomic_add(&words[7], atomic_xchg(&words[6], 1U));
}
