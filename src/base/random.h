/* Seeded random numbers (SplitMix64): the same on every machine. */
#ifndef UN_BASE_RANDOM_H
#define UN_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} un_random;

/* Each `stream` of a seed is a sequence of its own: give one to each task, not to each thread. */
un_random un_random_seeded(uint64_t seed, uint64_t stream);
uint64_t un_random_bits(un_random *random);
double un_random_uniform(un_random *random); /* From 0 up to, but not including, 1. */
double un_random_normal(un_random *random);

#endif
