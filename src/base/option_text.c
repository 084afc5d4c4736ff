#include "base/option_text.h"

#include <strings.h>

#include "base/options.h"

static un_status set_choice(const un_option *row, const char *const *choices, uint32_t *field,
                            const char *value, un_error *err) {
    for (uint32_t i = 0; choices[i]; i++) {
        if (strcasecmp(choices[i], value) != 0) continue;
        *field = i;
        return UN_OK;
    }
    un_text list = {0};
    for (size_t i = 0; choices[i]; i++)
        un_text_append(&list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    un_status status =
        list.failed ? UN_OUT_OF_MEMORY(err)
                    : UN_FAIL(err, UN_EINVAL, "%s is \"%s\"; use %s", row->name, value, list.data);
    un_text_free(&list);
    return status;
}

static un_status set_number(const un_option *row, void *field, const char *value, un_error *err) {
    double number;
    if (!un_parse_number(value, &number))
        return UN_FAIL(err, UN_EINVAL, "%s is \"%s\"; use a number from %.10g to %.10g", row->name,
                       value, row->min, row->max);
    return un_option_store(row, (char *)field - row->offset, number, err);
}

un_status un_option_parse(const un_option *row, void *field, const char *value, un_error *err) {
    static const char *const truth[] = {"false", "true", NULL};
    if (row->type == UN_OPT_FLAG) return set_choice(row, truth, field, value, err);
    if (row->type == UN_OPT_CHOICE) return set_choice(row, row->choices, field, value, err);
    return set_number(row, field, value, err);
}

void un_option_describe_range(un_text *text, const un_option *row) {
    const double untold_limit = 1e9; /* Nobody meets it, and the error names it if someone does. */
    if (row->type != UN_OPT_COUNT && row->type != UN_OPT_REAL) return;
    bool has_range = row->max < untold_limit, has_default = !row->off_by_default && !row->required;
    if (!has_range && !has_default) return;
    un_text_append(text, " (");
    if (has_range)
        un_text_append(text, "%.10g to %.10g%s", row->min, row->max, has_default ? "; " : "");
    if (has_default && row->def >= row->min)
        un_text_append(text, "default %.10g", row->def);
    else if (has_default)
        un_text_append(text, "chosen automatically");
    un_text_append(text, ")");
}
