#include "base/options.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"

static bool is_numeric(const un_option *row) {
    return row->type == UN_OPT_FLAG || row->type == UN_OPT_COUNT || row->type == UN_OPT_REAL ||
           row->type == UN_OPT_CHOICE;
}

static void put(const un_option *row, void *values, double number) {
    void *field = (char *)values + row->offset;
    if (row->type == UN_OPT_REAL)
        *(double *)field = number;
    else
        *(uint32_t *)field = (uint32_t)number;
}

double un_option_value(const un_option *row, const void *values) {
    const void *field = (const char *)values + row->offset;
    return row->type == UN_OPT_REAL ? *(const double *)field : *(const uint32_t *)field;
}

static double highest(const un_option *row) {
    if (row->type == UN_OPT_FLAG) return 1;
    if (row->type != UN_OPT_CHOICE) return row->max;
    size_t last = 0;
    while (row->choices[last + 1]) last++;
    return (double)last;
}

static un_status check_range(const un_option *row, double number, un_error *err) {
    if (!(number >= row->min && number <= highest(row)))
        return UN_FAIL(err, UN_EINVAL, "%s is %.10g; use %.10g to %.10g", row->name, number,
                       row->min, highest(row));
    if (row->type != UN_OPT_REAL && number != floor(number))
        return UN_FAIL(err, UN_EINVAL, "%s is %.10g; use a whole number", row->name, number);
    return UN_OK;
}

void un_options_defaults(const un_option *table, void *values, size_t size) {
    for (const un_option *row = table; row->name; row++)
        if (is_numeric(row) && row->offset < size) put(row, values, row->def);
}

void un_options_start(const un_option *table, void *values, size_t size) {
    memset(values, 0, size);
    un_options_defaults(table, values, size);
    *(uint32_t *)values = (uint32_t)size;
}

un_status un_options_check(const un_option *table, const void *values, un_error *err) {
    for (const un_option *row = table; row->name; row++) {
        if (!is_numeric(row)) continue;
        double number = un_option_value(row, values);
        bool is_default = number == row->def || (isnan(number) && isnan(row->def));
        if (!is_default || row->required) UN_TRY(check_range(row, number, err));
    }
    return UN_OK;
}

un_status un_options_adopt(const un_option *table, void *values, size_t size, const void *given,
                           un_error *err) {
    uint32_t given_size = given ? *(const uint32_t *)given : 0;
    if (given_size < sizeof given_size)
        return UN_FAIL(err, UN_EINVAL, "the options were not set up by their defaults function");
    memset(values, 0, size);
    un_options_defaults(table, values, size);
    memcpy(values, given, un_min(size, given_size));
    return un_options_check(table, values, err);
}

un_status un_option_store(const un_option *row, void *values, double number, un_error *err) {
    UN_TRY(check_range(row, number, err));
    put(row, values, number);
    return UN_OK;
}
