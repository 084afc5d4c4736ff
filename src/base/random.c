#include "base/random.h"

#include <math.h>

#include "base/common.h"

uint64_t un_random_bits(un_random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

un_random un_random_seeded(uint64_t seed, uint64_t stream) {
    un_random random = {seed};
    random.state = un_random_bits(&random) ^ stream;
    random.state = un_random_bits(&random);
    return random;
}

double un_random_uniform(un_random *random) {
    return (double)(un_random_bits(random) >> 11) * 0x1p-53;
}

double un_random_normal(un_random *random) {
    double radius = sqrt(-2 * log(1 - un_random_uniform(random)));
    return radius * cos(2 * UN_PI * un_random_uniform(random));
}
