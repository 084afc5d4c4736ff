#include "numeric/running_level.h"

#include <math.h>

#include "numeric/level.h"

static const double MOST_UNITS = 1e6;

un_running_level un_running_level_start(size_t memory, un_isa isa) {
    return (un_running_level){.unit = 1, .memory = memory, .isa = isa};
}

bool un_running_level_add(un_running_level *level, const double *block, size_t count) {
    un_level now = un_measure_level(block, count, level->isa);
    if (!(now.deviation > 0)) return false;
    double reach = now.deviation + fabs(now.mean - level->centre);
    bool restarts = level->blocks == 0 || reach > MOST_UNITS * level->unit;
    if (restarts) level->unit = now.deviation, level->centre = now.mean, level->blocks = 0;
    if (level->blocks < level->memory) level->blocks++;
    level->centre += (now.mean - level->centre) / (double)level->blocks;
    return restarts;
}
