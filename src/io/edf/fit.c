#include "io/edf/fit.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"

enum { WIDTH = 8, MOST_RECORDS = 99999999 };
enum { LARGEST_RECORD = 10 << 20 }; /* EDFlib refuses larger ones. */

double un_edf_round(char text[UN_NUMBER_BYTES], double number, int direction) {
    const double slack = 1e-6; /* Of the last digit: what reading and dividing may have added. */
    if (!(fabs(number) >= 1e-290)) number = 0;
    int lead = number == 0 ? 0 : (int)floor(log10(fabs(number)));
    for (int exponent = lead - WIDTH + 1;; exponent++) {
        double scaled = number / pow(10, exponent), value = 0;
        double digits = direction < 0 ? floor(scaled + slack)
                        : direction   ? ceil(scaled - slack)
                                      : rint(scaled);
        char plain[UN_NUMBER_BYTES];
        snprintf(text, UN_NUMBER_BYTES, "%lldE%d", (long long)digits, exponent);
        un_scan_number(un_span_of(text), '.', &value);
        if (!isfinite(value)) return number;
        if (un_print_number(plain, value, '.') <= WIDTH) memcpy(text, plain, sizeof plain);
        /* Not every reader knows exponents, so they are kept for where decimals fail. */
        bool is_wanted = !strchr(text, 'E') || lead < -4 || lead >= WIDTH - 2;
        if (strlen(text) <= WIDTH && is_wanted) return value;
    }
}

bool un_edf_scale_holds(const un_edf_scale *scale, const un_range *range) {
    un_pcm pcm = un_edf_samples(scale, 0);
    double a = rint((range->least - pcm.zero) / pcm.step);
    double b = rint((range->most - pcm.zero) / pcm.step);
    return range->empty || (fmin(a, b) >= scale->digital[0] && fmax(a, b) <= scale->digital[1]);
}

static un_edf_scale scale_between(double least, double most, double lowest, double highest) {
    char text[UN_NUMBER_BYTES];
    un_edf_scale scale = {{un_edf_round(text, least, -1), un_edf_round(text, most, 1)},
                          {lowest, highest}};
    if (scale.physical[0] >= scale.physical[1])
        scale.physical[1] = un_edf_round(text, most + (most == 0 ? 1 : fabs(most) / 1024), 1);
    return scale;
}

/* Tries the whole digital range, then only the part in use: its ends must be short numbers. */
static bool keep_steps(const un_range *range, double step, double zero, double full,
                       un_edf_scale *scale) {
    double least = rint((range->least - zero) / step), most = rint((range->most - zero) / step);
    if (!(most - least < 2 * full)) return false;
    double shift = least >= -full && most < full ? 0 : least + full;
    const double ends[][2] = {{shift - full, shift + full - 1}, {least, fmax(most, least + 1)}};
    for (size_t i = 0; i < UN_COUNT(ends); i++) {
        double low = zero + ends[i][0] * step, high = zero + ends[i][1] * step;
        *scale = scale_between(low, high, ends[i][0] - shift, ends[i][1] - shift);
        double error = fmax(low - scale->physical[0], scale->physical[1] - high);
        if (error < step / 16 && scale->digital[1] < full) return true;
    }
    return false;
}

un_edf_scale un_edf_fit_scale(const un_range *range, const un_channel *channel,
                              const un_edf_scale *old, uint32_t bytes) {
    double full = ldexp(1, 8 * (int)bytes - 1), least = range->least, most = range->most;
    un_edf_scale scale;
    if (old) {
        least = fmin(least, fmin(old->physical[0], old->physical[1]));
        most = fmax(most, fmax(old->physical[0], old->physical[1]));
    } else if ((channel->untouched && channel->step != 0 &&
                keep_steps(range, fabs(channel->step), channel->zero, full, &scale)) ||
               (range->whole && keep_steps(range, 1, 0, full, &scale))) {
        return scale;
    }
    return scale_between(least, most, -full, full - 1);
}

/* Lower is better. A wrong rate is the worst, then padding, then a duration far from a second. */
static double record_cost(int64_t length, int64_t frames, double rate) {
    enum { PER_PADDED_SECOND = 100 };
    const double wrong_rate = 1e10, padding = 1e4; /* So one part in a million equals padding. */
    char text[UN_NUMBER_BYTES];
    double duration = (double)length / rate;
    double error = fabs(un_edf_round(text, duration, 0) / duration - 1);
    if (frames / length >= MOST_RECORDS || strpbrk(text, "eE")) return DBL_MAX;
    double padded = (double)((length - frames % length) % length) / rate;
    return wrong_rate * error + (padded > 0 ? padding + PER_PADDED_SECOND * padded : 0) +
           fabs(log(duration));
}

size_t un_edf_fit_record(int64_t frames, double rate, size_t frame_bytes) {
    enum { NEIGHBOURS = 64 };
    int64_t longest = (int64_t)un_max(1, LARGEST_RECORD / frame_bytes), best = 1;
    double least_cost = DBL_MAX;
    for (int64_t i = 1; i <= longest && (i <= NEIGHBOURS || i * i <= frames); i++) {
        bool divides = frames % i == 0;
        double seconds = i <= NEIGHBOURS ? fmin(rate * (double)i, INT32_MAX) : 0;
        const int64_t lengths[] = {divides ? i : 0, divides ? frames / i : 0, llrint(seconds),
                                   llrint(seconds / 100)};
        for (size_t k = 0; k < UN_COUNT(lengths); k++) {
            if (lengths[k] < 1 || lengths[k] > longest) continue;
            double cost = record_cost(lengths[k], frames, rate);
            if (cost < least_cost) least_cost = cost, best = lengths[k];
        }
    }
    return (size_t)best;
}
