#include "kernels/group.h"
#include "kernels/vec.h"

static void load(const un_group *group, const float *series, bool weighed, float *rows) {
    const un_group g = *group;
    float total = 0;
    for (size_t k = 0; k < g.count; k++) total += g.weights[k];
    for (size_t j = 0; j < g.width; j += LANES) {
        vec mean = {0};
        for (size_t k = 0; k < g.count; k++)
            mean = vmadd(vload(series + g.starts[k] + j) - g.levels[k], vsplat(g.weights[k]), mean);
        mean /= total;
        mask inside = vlanes() + (float)j < (float)g.length;
        for (size_t k = 0; k < g.count; k++)
            vstore(rows + k * g.width + j,
                   vkeep(inside, vload(series + g.starts[k] + j) - g.levels[k] - mean));
    }
    for (size_t k = 0; weighed && k < g.count; k++, rows += g.width) {
        float gain = sqrtf(g.weights[k]);
        for (size_t j = 0; j < g.width; j += LANES) vstore(rows + j, vload(rows + j) * gain);
    }
}

static void add(const un_group *group, const float *from, const float *to, const float *trust,
                float *sum, float *total) {
    const un_group g = *group;
    for (size_t k = 0; k < g.count; k++, from += g.width, to += g.width) {
        for (size_t j = 0, n = g.starts[k]; j < g.width; j += LANES, n += LANES) {
            vec weight = vload(trust + j) * g.weights[k];
            vstore(sum + n, vmadd(weight, vload(to + j) - vload(from + j), vload(sum + n)));
            vstore(total + n, vload(total + n) + weight);
        }
    }
}

const un_group_kernels UN_TABLE(un_group) = {.load = load, .add = add};
