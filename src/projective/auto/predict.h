/* Predicts a sample from those around it, by a robust linear fit over the most similar places. */
#ifndef UN_PROJECTIVE_PREDICT_H
#define UN_PROJECTIVE_PREDICT_H

#include "projective/auto/record.h"

enum { UN_PREDICT_SIDE = 3 }; /* Samples used on each side. */

typedef struct {
    double value;
    double spread; /* The error to expect of it. */
    double gain;   /* How much more than the noise of one sample that error holds. */
    double unlike; /* How far the sample is from the closest one in the few most similar places. */
} un_prediction;

/* Fills predictions[n] for each n in `places`, from `neighbours` similar places. */
un_status un_predict(const un_record *record, const double *x, const uint32_t *places, size_t count,
                     size_t neighbours, un_prediction *predictions, un_error *err);

#endif
