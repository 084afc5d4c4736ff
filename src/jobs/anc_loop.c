#include "jobs/anc_loop.h"

#include <math.h>

#include "kernels/vector.h"

un_status un_read_path(un_task *task, un_source *source, un_path *path, un_error *err) {
    const un_layout *layout = &source->layout;
    uint32_t signals = 0, chosen = 0;
    for (uint32_t c = 0; c < layout->channels; c++)
        if (!layout->channel[c].auxiliary && layout->channel[c].per_frame == 1)
            signals++, chosen = c;
    if (signals != 1 || layout->channels > 2)
        return UN_FAIL(err, UN_EDATA, "%s has %u channels; a path is one column of taps",
                       source->name, layout->channels);
    double **rows = un_pool_rows(&task->pool, layout->channels, UN_ANC_MOST_TAPS + 1);
    if (!rows) return UN_OUT_OF_MEMORY(err);
    UN_TRY(source->read(source, rows, UN_ANC_MOST_TAPS + 1, &path->count, err));
    if (path->count > UN_ANC_MOST_TAPS)
        return UN_FAIL(err, UN_EDATA, "%s has more than %d taps", source->name, UN_ANC_MOST_TAPS);
    path->taps = rows[chosen];
    path->norm = sqrt(un_vector_f64(task->machine.isa)->dot(path->taps, path->taps, path->count));
    if (!isfinite(path->norm)) return UN_FAIL(err, UN_EDATA, "%s has a missing tap", source->name);
    if (path->norm == 0) return UN_FAIL(err, UN_EDATA, "%s has no tap but zeros", source->name);
    return UN_OK;
}

static void take_histories(un_anc_loop *loop, un_arena *arena) {
    loop->noise = un_delay_line_take(arena, loop->duct->primary.count);
    loop->played = un_delay_line_take(arena, loop->duct->secondary.count);
}

un_status un_anc_loop_open(un_anc_loop *loop, const un_duct *duct, un_task *task, uint32_t stream,
                           un_error *err) {
    *loop = (un_anc_loop){.duct = duct, .random = un_random_seeded(task->common.seed, stream)};
    un_arena arena = {0};
    take_histories(loop, &arena);
    arena = un_pool_arena(&task->pool, &arena);
    size_t bytes = un_anc_bytes(&duct->controller);
    void *memory = un_pool_take(&task->pool, bytes, 1);
    if (task->pool.failed) return UN_OUT_OF_MEMORY(err);
    take_histories(loop, &arena);
    UN_TRY(un_anc_init(&loop->controller, memory, bytes, &duct->controller, err));
    return un_anc_set_model(loop->controller, duct->model.taps, err);
}

static double hiss(un_anc_loop *loop, double noise) {
    if (loop->duct->microphone_noise == 0) return 0;
    loop->energy += noise * noise;
    return loop->duct->microphone_noise * sqrt(loop->energy / ++loop->samples) *
           un_random_normal(&loop->random);
}

/* The reference is given the primary path's gain, since the controller wants them alike. */
void un_anc_loop_run(un_anc_loop *loop, double *noise, double *residual, size_t count) {
    const un_path *primary = &loop->duct->primary, *secondary = &loop->duct->secondary;
    const un_vector_kernels_f64 *vector = un_vector_f64(loop->duct->controller.isa);
    for (size_t n = 0; n < count; n++) {
        bool is_gap = !isfinite(noise[n]);
        double x = is_gap ? 0 : noise[n];
        double y = un_anc_drive(loop->controller, primary->norm * x);
        double heard =
            vector->dot(primary->taps, un_delay_line_push(&loop->noise, x), primary->count);
        heard += hiss(loop, heard);
        residual[n] = heard + vector->dot(secondary->taps, un_delay_line_push(&loop->played, y),
                                          secondary->count);
        un_anc_listen(loop->controller, residual[n]);
        if (!is_gap) noise[n] = heard;
    }
}
