// Converts a colour's samples between 8 and 16 bits, so that white stays white.
#ifndef MEDIA_SAMPLE_DEPTH_H
#define MEDIA_SAMPLE_DEPTH_H

#include <stdint.h>

enum { BYTE_TO_WORD = UINT16_MAX / UINT8_MAX };

static inline uint8_t word_to_byte(uint32_t word) {
    return (uint8_t)((word + BYTE_TO_WORD / 2) / BYTE_TO_WORD);
}

#endif
