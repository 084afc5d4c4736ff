/* The file of --save-weights and --load-weights, as docs/classic-filters.md gives it. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/cancel_classic.h"

static const char FORMAT[] = "unnoise-weights";
enum { VERSION = 1, MOST_TAPS = 65536 };

void un_classic_describe(const un_classic_run *run, un_verdict *verdict, cJSON *object,
                         const double *weights, size_t most_taps) {
    size_t taps = run->options.taps;
    cJSON *lists = un_fact_in(verdict, object, "weights", cJSON_CreateArray());
    for (uint32_t r = 0; r < run->options.references; r++, weights += taps)
        un_fact_in(verdict, lists, NULL,
                   cJSON_CreateDoubleArray(weights, (int)un_min(taps, most_taps)));
    if (run->options.bias) un_fact_in(verdict, object, "offset", cJSON_CreateNumber(*weights));
}

un_status un_classic_save(const un_classic_run *run, un_document *document, un_error *err) {
    const un_feed *feed = run->feed;
    un_verdict file = {.facts = cJSON_CreateObject()};
    un_fact(&file, "format", cJSON_CreateString(FORMAT));
    un_fact(&file, "version", cJSON_CreateNumber(VERSION));
    un_fact(&file, "rate_hz", cJSON_CreateNumber(feed->rate > 0 ? feed->rate : NAN));
    cJSON *channels = un_fact(&file, "channels", cJSON_CreateArray());
    for (uint32_t t = 0; t < feed->targets; t++)
        un_classic_describe(run, &file, un_fact_in(&file, channels, NULL, cJSON_CreateObject()),
                            run->weights[t], SIZE_MAX);
    file.json = file.failed ? NULL : cJSON_Print(file.facts);
    document->text = file.json ? un_pool_copy(&feed->task->pool, file.json) : NULL;
    un_verdict_free(&file);
    return document->text ? UN_OK : UN_OUT_OF_MEMORY(err);
}

static un_status damaged(const char *what, un_error *err) {
    return UN_FAIL(err, UN_EDATA, "the weights file is damaged: %s", what);
}

static bool read_number(const cJSON *item, double *number) {
    *number = cJSON_GetNumberValue(item);
    return isfinite(*number);
}

static un_status read_channel(const un_classic_run *run, const cJSON *channel, double *weights,
                              un_error *err) {
    const cJSON *lists = cJSON_GetObjectItem(channel, "weights"), *list, *tap;
    const cJSON *offset = cJSON_GetObjectItem(channel, "offset");
    if (!cJSON_IsArray(lists)) return damaged("a channel has no \"weights\"", err);
    if (cJSON_GetArraySize(lists) != (int)run->options.references)
        return UN_FAIL(err, UN_EDATA, "the weights are for %d reference(s), but there are %u",
                       cJSON_GetArraySize(lists), run->options.references);
    cJSON_ArrayForEach(list, lists) {
        if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != (int)run->options.taps)
            return damaged("its lists of weights differ in length", err);
        cJSON_ArrayForEach(tap, list) {
            if (!read_number(tap, weights++)) return damaged("a weight is not a number", err);
        }
    }
    if (offset && !read_number(offset, weights)) return damaged("an offset is not a number", err);
    return UN_OK;
}

static un_status check_header(const un_feed *feed, const cJSON *file, un_error *err) {
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItem(file, "format"));
    if (!format || strcmp(format, FORMAT) != 0)
        return UN_FAIL(err, UN_EDATA, "the weights file is not one that --save-weights wrote");
    double version = cJSON_GetNumberValue(cJSON_GetObjectItem(file, "version"));
    if (version != VERSION)
        return UN_FAIL(err, UN_EDATA,
                       "the weights file is of version %g, but this unnoise reads %d", version,
                       VERSION);
    double rate = cJSON_GetNumberValue(cJSON_GetObjectItem(file, "rate_hz"));
    if (feed->rate > 0 && fabs(rate / feed->rate - 1) > 1e-4)
        return UN_FAIL(err, UN_EDATA, "the weights were learnt at %g Hz, but %s is at %g Hz", rate,
                       feed->primary->name, feed->rate);
    return UN_OK;
}

static un_status read_file(un_classic_run *run, const cJSON *file, un_error *err) {
    const un_feed *feed = run->feed;
    UN_TRY(check_header(feed, file, err));
    const cJSON *channels = cJSON_GetObjectItem(file, "channels"), *channel;
    const cJSON *lists = cJSON_GetObjectItem(cJSON_GetArrayItem(channels, 0), "weights");
    int count = cJSON_GetArraySize(channels),
        taps = cJSON_GetArraySize(cJSON_GetArrayItem(lists, 0));
    if (taps < 1 || taps > MOST_TAPS) return damaged("it must hold 1 to 65536 taps", err);
    if (count != 1 && count != (int)feed->targets)
        return UN_FAIL(err, UN_EDATA, "the weights are for %d channels, but %u are to be cleaned",
                       count, feed->targets);
    if (run->options.taps && run->options.taps != (uint32_t)taps)
        return UN_FAIL(err, UN_EINVAL, "taps is %u, but the weights have %d; leave it out",
                       run->options.taps, taps);
    run->options.taps = (uint32_t)taps;
    cJSON_ArrayForEach(channel, channels) run->options.bias |=
        cJSON_HasObjectItem(channel, "offset");
    run->weights = un_pool_rows(&feed->task->pool, feed->targets, un_classic_weight_count(run));
    if (!run->weights) return UN_OUT_OF_MEMORY(err);
    for (int t = 0; t < (int)feed->targets; t++)
        UN_TRY(read_channel(run, cJSON_GetArrayItem(channels, t % count), run->weights[t], err));
    return UN_OK;
}

un_status un_classic_load(un_classic_run *run, const char *json, un_error *err) {
    cJSON *file;
    UN_TRY(un_json_parse(json, &file, err));
    un_status status = file ? read_file(run, file, err) : damaged("it is not JSON", err);
    cJSON_Delete(file);
    return status;
}
