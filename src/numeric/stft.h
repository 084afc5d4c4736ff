/* The short-time Fourier transform, in float, a frame at a time.
 *
 * Synthesis undoes analysis: the overlapped sum of the frames of a signal is that signal. An object
 * holds scratch memory, so it serves one thread at a time. */
#ifndef UN_NUMERIC_STFT_H
#define UN_NUMERIC_STFT_H

#include "kernels/vector.h"
#include "numeric/fft.h"

/* For analysis. The synthesis window is the least-squares partner of it. */
typedef enum { UN_STFT_ROOT_HANN, UN_STFT_HANN, UN_STFT_KAISER } un_stft_window;

typedef struct {
    size_t size, hop;
    size_t bins;   /* size / 2 + 1 */
    size_t stride; /* The bins, padded to whole vectors: a good length for a spectrum's arrays. */
    float *analysis, *synthesis, *frame;
    un_fft fft;
    const un_vector_kernels_f32 *vector;
} un_stft;

/* `size` is a valid FFT size, and `hop` at most half of it. A measuring arena only counts. */
void un_stft_init(un_stft *stft, un_arena *arena, size_t size, size_t hop, un_stft_window window,
                  un_isa isa);

/* The same in memory of its own. Test the pool afterwards. */
un_stft un_pool_stft(un_pool *pool, size_t size, size_t hop, un_stft_window window, un_isa isa);

/* On `size` samples. Synthesis adds its frame to `sum`. */
void un_stft_analyse(un_stft *stft, const float *samples, float *re, float *im);
void un_stft_synthesise(un_stft *stft, const float *re, const float *im, float *sum);

/* On a whole signal, with zeros around it. Frame t ends just before sample (t + 1) hop, and this
 * many frames touch it. */
size_t un_stft_frames(const un_stft *stft, size_t length);
/* Transforms frame t of (signal - centre) scale. A gap counts as zero. */
void un_stft_read(un_stft *stft, const double *signal, size_t length, double centre, double scale,
                  size_t t, float *re, float *im);
/* Adds frame t, times `scale`, to the signal. */
void un_stft_add(un_stft *stft, const float *re, const float *im, size_t t, double scale,
                 double *signal, size_t length);

#endif
