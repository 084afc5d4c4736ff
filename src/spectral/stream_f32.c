#include "spectral/stream_f32.h"

#include "base/common.h"
#include "base/cpu.h"
#include "kernels/convert.h"

enum { PIECE = 256 };

void un_stream_f32(un_stream_fn *run, void *object, const float *samples, float *cleaned,
                   size_t count, un_isa isa) {
    uint64_t mode = un_flush_subnormals();
    double wide[PIECE];
    for (size_t done = 0; done < count; done += PIECE) {
        size_t piece = un_min(PIECE, count - done);
        un_convert_f64(isa)->widen(wide, samples + done, piece);
        run(object, wide, wide, piece);
        un_convert_f64(isa)->narrow(cleaned + done, wide, piece);
    }
    un_restore_subnormals(mode);
}
