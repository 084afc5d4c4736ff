/* The refiner's model as JSON. docs/refine.md describes the format. Whatever a later version adds,
 * it must go on reading version 1. */
#include <math.h>
#include <string.h>

#include "base/cpu.h"
#include "base/json.h"
#include "separation/refiner/refiner.h"

static const char FORMAT[] = "unnoise-refiner";
enum { VERSION = 1, MOST_FEATURES = UN_REFINER_MAX_NEURONS + UN_REFINER_MAX_CHANNELS + 1 };

/* The file has a place for each neuron, and the network only the active ones. */
static bool is_active(const un_refiner *r, size_t place) {
    return place >= r->found.neurons || r->active >> place & 1;
}

static void add_row(cJSON *parent, const char *key, const double *row, size_t count, bool *failed) {
    un_json_add(parent, key, cJSON_CreateDoubleArray(row, (int)count), failed);
}

static void add_layers(cJSON *model, const un_refiner *r, bool *failed) {
    const un_network *net = &r->net;
    const double *hidden = net->hidden, *output = net->output;
    double row[MOST_FEATURES] = {0};
    cJSON *active = un_json_add(model, "active", cJSON_CreateArray(), failed);
    cJSON *rows = un_json_add(model, "hidden_weights", cJSON_CreateArray(), failed);
    for (size_t place = 0; place < r->found.neurons; place++) {
        un_json_add(active, NULL, cJSON_CreateBool(is_active(r, place)), failed);
        add_row(rows, NULL, is_active(r, place) ? hidden : row, net->inputs, failed);
        if (is_active(r, place)) hidden += net->inputs;
    }
    rows = un_json_add(model, "output_weights", cJSON_CreateArray(), failed);
    for (size_t k = 0, count = r->found.neurons + net->inputs; k < net->outputs; k++) {
        for (size_t place = 0; place < count; place++)
            row[place] = is_active(r, place) ? *output++ : 0;
        add_row(rows, NULL, row, count, failed);
    }
}

un_status un_refiner_describe(un_refiner *r, un_error *err) {
    size_t inputs = r->found.inputs;
    bool failed = false;
    cJSON *model = cJSON_CreateObject();
    un_json_add(model, "format", cJSON_CreateString(FORMAT), &failed);
    un_json_add(model, "version", cJSON_CreateNumber(VERSION), &failed);
    add_row(model, "mean", r->mean, inputs, &failed);
    add_row(model, "least", r->least, inputs, &failed);
    add_row(model, "most", r->most, inputs, &failed);
    cJSON *rows = un_json_add(model, "whitening", cJSON_CreateArray(), &failed);
    for (size_t k = 0; k + 1 < r->net.inputs; k++)
        add_row(rows, NULL, r->whitening + k * inputs, inputs, &failed);
    add_layers(model, r, &failed);
    char *text = failed ? NULL : cJSON_Print(model);
    r->json = text ? un_pool_copy(&r->pool, text) : NULL;
    cJSON_free(text);
    cJSON_Delete(model);
    return r->json ? UN_OK : UN_OUT_OF_MEMORY(err);
}

#define DAMAGED(err, ...) UN_FAIL(err, UN_EDATA, "the model is damaged: " __VA_ARGS__)

static un_status find_list(const cJSON *model, const char *key, size_t least, size_t most,
                           const cJSON **list, size_t *count, un_error *err) {
    *list = un_item(model, key);
    if (!cJSON_IsArray(*list)) return DAMAGED(err, "it has no list \"%s\"", key);
    *count = (size_t)cJSON_GetArraySize(*list);
    if (*count >= least && *count <= most) return UN_OK;
    return least == most
               ? DAMAGED(err, "\"%s\" has %zu entries, not %zu", key, *count, least)
               : DAMAGED(err, "\"%s\" has %zu entries, not %zu to %zu", key, *count, least, most);
}

static un_status read_row(const cJSON *list, const char *key, double *row, size_t count,
                          un_error *err) {
    if (!cJSON_IsArray(list) || (size_t)cJSON_GetArraySize(list) != count)
        return DAMAGED(err, "\"%s\" lacks a list of %zu numbers", key, count);
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsNumber(item) || !isfinite(item->valuedouble))
            return DAMAGED(err, "\"%s\" holds something that is not a finite number", key);
        *row++ = item->valuedouble;
    }
    return UN_OK;
}

static un_status read_header(const cJSON *model, un_error *err) {
    const char *format = cJSON_GetStringValue(un_item(model, "format"));
    double version = un_number(model, "version");
    if (!format || strcmp(format, FORMAT) != 0)
        return UN_FAIL(err, UN_EDATA,
                       "the model was not made by refine train: its \"format\" is not \"%s\"",
                       FORMAT);
    if (version > VERSION)
        return UN_FAIL(
            err, UN_EDATA,
            "the model has format version %g, and this unnoise reads up to %d; use a newer one",
            version, VERSION);
    return version == VERSION ? UN_OK : DAMAGED(err, "it has no valid \"version\"");
}

static un_status read_inputs(un_refiner *r, const cJSON *model, size_t *rank, un_error *err) {
    const cJSON *list;
    size_t inputs;
    UN_TRY(find_list(model, "mean", 1, UN_REFINER_MAX_CHANNELS, &list, &inputs, err));
    UN_TRY(read_row(list, "mean", r->mean, inputs, err));
    UN_TRY(read_row(un_item(model, "least"), "least", r->least, inputs, err));
    UN_TRY(read_row(un_item(model, "most"), "most", r->most, inputs, err));
    UN_TRY(find_list(model, "whitening", 1, inputs, &list, rank, err));
    double *row = r->whitening;
    for (const cJSON *item = list->child; item; item = item->next, row += inputs)
        UN_TRY(read_row(item, "whitening", row, inputs, err));
    r->found.inputs = (uint32_t)inputs;
    return UN_OK;
}

static un_status read_active(un_refiner *r, const cJSON *model, un_error *err) {
    const cJSON *list;
    size_t count;
    UN_TRY(find_list(model, "active", 0, UN_REFINER_MAX_NEURONS, &list, &count, err));
    for (const cJSON *item = list->child; item; item = item->next, r->found.neurons++) {
        if (!cJSON_IsBool(item))
            return DAMAGED(err, "\"active\" holds something that is neither true nor false");
        if (cJSON_IsTrue(item))
            r->active |= (uint64_t)1 << r->found.neurons, r->found.active_neurons++;
    }
    return UN_OK;
}

static un_status read_layers(un_refiner *r, const cJSON *model, size_t inputs, un_error *err) {
    const cJSON *hidden_rows, *output_rows;
    size_t places = r->found.neurons, outputs, place = 0;
    UN_TRY(find_list(model, "hidden_weights", places, places, &hidden_rows, &places, err));
    UN_TRY(find_list(model, "output_weights", 1, UN_REFINER_MAX_CHANNELS, &output_rows, &outputs,
                     err));
    r->found.outputs = (uint32_t)outputs;
    r->net = un_network_take(&r->pool, inputs, r->found.active_neurons, outputs);
    if (r->pool.failed) return UN_OUT_OF_MEMORY(err);
    double row[MOST_FEATURES] = {0}, *hidden = r->net.hidden, *output = r->net.output;
    for (const cJSON *item = hidden_rows->child; item; item = item->next, place++) {
        UN_TRY(read_row(item, "hidden_weights", is_active(r, place) ? hidden : row, inputs, err));
        if (is_active(r, place)) hidden += inputs;
    }
    for (const cJSON *item = output_rows->child; item; item = item->next) {
        UN_TRY(read_row(item, "output_weights", row, places + inputs, err));
        for (place = 0; place < places + inputs; place++)
            if (is_active(r, place)) *output++ = row[place];
    }
    return UN_OK;
}

static un_status read_model(un_refiner *r, const cJSON *model, const char *json, un_error *err) {
    size_t rank;
    if (!model) return DAMAGED(err, "it is not valid JSON, or is cut short");
    UN_TRY(read_header(model, err));
    UN_TRY(read_inputs(r, model, &rank, err));
    UN_TRY(read_active(r, model, err));
    UN_TRY(read_layers(r, model, rank + 1, err));
    r->json = un_pool_copy(&r->pool, json);
    return r->json ? UN_OK : UN_OUT_OF_MEMORY(err);
}

un_status un_refiner_load(un_refiner **refiner, const char *json, un_isa isa, un_error *err) {
    *refiner = NULL;
    UN_TRY(un_isa_resolve(isa, &isa, err));
    un_refiner *r = un_alloc(1, sizeof *r);
    if (!r) return UN_OUT_OF_MEMORY(err);
    r->isa = isa;
    cJSON *model;
    un_status status = un_json_parse(json, &model, err);
    if (status == UN_OK) status = read_model(r, model, json, err);
    cJSON_Delete(model);
    if (status == UN_OK)
        *refiner = r;
    else
        un_refiner_destroy(r);
    return status;
}
