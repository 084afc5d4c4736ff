#include "separation/room/filters.h"

#include <string.h>

#include "base/common.h"
#include "base/status.h"
#include "kernels/iva.h"
#include "numeric/stft.h"

un_filters un_filters_take(un_pool *pool, size_t outputs, size_t inputs, size_t size) {
    size_t stride = un_round_up(size / 2 + 1, UN_MAX_LANES);
    return (un_filters){outputs, inputs, size, stride,
                        un_pool_take(pool, outputs * inputs, 2 * stride * sizeof(float))};
}

un_status un_filters_apply(const un_filters *filters, const double *const *in, size_t frames,
                           double *const *out, un_isa isa, un_error *err) {
    size_t stride = filters->stride, hop = filters->size / UN_ROOM_HOPS_PER_FRAME;
    un_pool pool = {0};
    un_stft stft = un_pool_stft(&pool, filters->size, hop, UN_STFT_HANN, isa);
    float *spectra = un_pool_take(&pool, filters->inputs, 2 * stride * sizeof(float));
    float *sum = un_pool_take(&pool, 2 * stride, sizeof(float));
    un_status status = pool.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;

    for (size_t t = 0; status == UN_OK && t < un_stft_frames(&stft, frames); t++) {
        for (size_t i = 0; i < filters->inputs; i++)
            un_stft_read(&stft, in[i], frames, 0, 1, t, spectra + 2 * i * stride,
                         spectra + (2 * i + 1) * stride);
        for (size_t k = 0; k < filters->outputs; k++) {
            memset(sum, 0, 2 * stride * sizeof *sum);
            for (size_t i = 0; i < filters->inputs; i++)
                un_iva_f32(isa)->add_product(sum, un_filter_at(filters, k, i),
                                             spectra + 2 * i * stride, stride);
            un_stft_add(&stft, sum, sum + stride, t, 1, out[k], frames);
        }
    }
    un_pool_free(&pool);
    return status;
}
