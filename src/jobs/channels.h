/* Finding the channels that the user named. */
#ifndef UN_JOBS_CHANNELS_H
#define UN_JOBS_CHANNELS_H

#include "jobs/task.h"

/* Fails for a source with more than UN_MAX_CHANNELS; the second also for one with none. */
un_status un_check_channel_limit(const un_source *source, un_error *err);
un_status un_check_channel_count(const un_source *source, un_error *err);

/* `name` is a number from 1, or a label in any letter case. *channel counts from 0. */
un_status un_find_channel(const un_source *source, const char *name, uint32_t *channel,
                          un_error *err);

/* Sets chosen[c] for each channel in the list. An item may be several names with commas between. */
un_status un_choose_channels(const un_source *source, const un_list *names, bool *chosen,
                             un_error *err);

/* Sets the flags of the first input's channels that the job works on, and of its references. */
un_status un_choose_roles(const un_task *task, bool *is_target, bool *is_reference, un_error *err);
/* What --reference-channel names, or NULL if the job takes no references. */
const un_list *un_reference_channels(const un_task *task);

#endif
