#include "separation/effort.h"

#include <string.h>

#include "base/common.h"
#include "base/cpu.h"
#include "kernels/mixing.h"

enum { MOST_PARTS = 16, SAMPLES_WORTH_A_THREAD = 1 << 18 };

un_status un_effort_init(un_effort *effort, uint32_t isa, uint32_t threads, un_error *err) {
    *effort = (un_effort){.machine.threads = threads ? threads : un_core_count()};
    return un_isa_resolve(isa, &effort->machine.isa, err);
}

un_status un_effort_report(const un_effort *effort, double share, un_error *err) {
    if (effort->progress) effort->progress(effort->context, share);
    return un_check_stop(&effort->machine, err);
}

void un_pass_init(un_pass *pass, un_pool *pool, const un_machine *machine, size_t rows,
                  size_t length, size_t scratch_bytes, size_t most_sums) {
    *pass = (un_pass){.machine = machine,
                      .length = length,
                      .parts = un_min(1 + rows * length / SAMPLES_WORTH_A_THREAD, MOST_PARTS),
                      .scratch_bytes = un_round_up(scratch_bytes, UN_ALIGNMENT),
                      .most_sums = un_round_up(most_sums, UN_ALIGNMENT / sizeof(double))};
    pass->scratch = un_pool_take(pool, un_min(machine->threads, pass->parts), pass->scratch_bytes);
    pass->partial = un_pool_take(pool, pass->parts * pass->most_sums, sizeof(double));
}

typedef struct {
    const un_pass *pass;
    un_tile_fn *visit;
    const void *context;
    size_t sum_count;
} run;

static un_status run_part(void *context, size_t part, uint32_t worker, un_error *err) {
    const run *r = context;
    const un_pass *pass = r->pass;
    size_t tiles = un_divide_up(pass->length, UN_TILE);
    un_tile tile = {.scratch = pass->scratch + worker * pass->scratch_bytes,
                    .sums = pass->partial + part * pass->most_sums};
    memset(tile.sums, 0, r->sum_count * sizeof(double));
    for (size_t t = tiles * part / pass->parts; t < tiles * (part + 1) / pass->parts; t++) {
        UN_TRY(un_check_stop(pass->machine, err));
        tile.first = t * UN_TILE;
        tile.count = un_min(UN_TILE, pass->length - tile.first);
        tile.padded = un_round_up(tile.count, UN_GRAIN);
        r->visit(r->context, &tile);
    }
    return UN_OK;
}

un_status un_pass_run(const un_pass *pass, un_tile_fn *visit, const void *context, double *sums,
                      size_t sum_count, un_error *err) {
    UN_TRY(un_parallel(pass->machine, pass->parts, run_part,
                       &(run){pass, visit, context, sum_count}, err));
    for (size_t i = 0; i < sum_count; i++) {
        sums[i] = pass->partial[i];
        for (size_t part = 1; part < pass->parts; part++)
            sums[i] += pass->partial[part * pass->most_sums + i];
    }
    return UN_OK;
}
