#include "jobs/channels.h"

#include <stdlib.h>
#include <string.h>

#include "base/layout.h"
#include "base/status.h"

un_status un_check_channel_limit(const un_source *source, un_error *err) {
    if (source->layout.channels <= UN_MAX_CHANNELS) return UN_OK;
    return UN_FAIL(err, UN_EDATA, "%s has %u channels; 1 to %d are possible", source->name,
                   source->layout.channels, UN_MAX_CHANNELS);
}

un_status un_check_channel_count(const un_source *source, un_error *err) {
    if (source->layout.channels) return un_check_channel_limit(source, err);
    return UN_FAIL(err, UN_EDATA, "%s holds no signal to work on", source->name);
}

static un_status find(const un_source *source, const char *name, size_t length, uint32_t *channel,
                      un_error *err) {
    const un_layout *layout = &source->layout;
    bool is_number = length > 0 && strspn(name, "0123456789") == length;
    unsigned long number = is_number ? strtoul(name, NULL, 10) : 0;
    if (number >= 1 && number <= layout->channels) {
        *channel = (uint32_t)number - 1;
        return UN_OK;
    }
    for (int exact = 1; exact >= 0; exact--) {
        uint32_t matches = 0;
        for (uint32_t c = 0; c < layout->channels; c++) {
            const char *label = layout->channel[c].label;
            if (!un_label_matches(label, name, length) || (exact && label[length])) continue;
            if (matches++)
                return UN_FAIL(err, UN_EINVAL,
                               "%s: channels %u and %u are both \"%.*s\"; use a number",
                               source->name, *channel + 1, c + 1, (int)length, name);
            *channel = c;
        }
        if (matches) return UN_OK;
    }
    return UN_FAIL(err, UN_EINVAL, "%s has no channel \"%.*s\"; use a label, or 1 to %u",
                   source->name, (int)length, name, layout->channels);
}

un_status un_find_channel(const un_source *source, const char *name, uint32_t *channel,
                          un_error *err) {
    return find(source, name, strlen(name), channel, err);
}

un_status un_choose_channels(const un_source *source, const un_list *names, bool *chosen,
                             un_error *err) {
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        uint32_t channel = 0;
        /* A label may itself hold a comma. */
        bool whole = un_find_channel(source, name, &channel, NULL) == UN_OK;
        for (;;) {
            size_t length = whole ? strlen(name) : strcspn(name, ",");
            UN_TRY(find(source, name, length, &channel, err));
            chosen[channel] = true;
            if (!name[length]) break;
            name += length + 1 + strspn(name + length + 1, " ");
        }
    }
    return UN_OK;
}

un_status un_choose_roles(const un_task *task, bool *is_target, bool *is_reference, un_error *err) {
    const un_source *primary = task->inputs[0];
    const un_list *named = &task->common.channels, *references = un_reference_channels(task);
    UN_TRY(un_choose_channels(primary, named, is_target, err));
    if (references) UN_TRY(un_choose_channels(primary, references, is_reference, err));
    for (uint32_t c = 0; !named->count && c < primary->layout.channels; c++)
        is_target[c] = !primary->layout.channel[c].auxiliary && !is_reference[c];
    return UN_OK;
}

const un_list *un_reference_channels(const un_task *task) {
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(&task->definition->job, i)); i++)
        if (strcmp(row->name, "reference-channel") == 0) return un_task_field(task, i);
    return NULL;
}
