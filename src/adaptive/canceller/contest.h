/* Where the wanted signal has no deep pauses, a fixed filter may beat the long one unseen. */
#ifndef UN_CANCELLER_CONTEST_H
#define UN_CANCELLER_CONTEST_H

#include "adaptive/canceller/stretch.h"

/* Once all three candidates are judged: puts a steady filter in the short one's place if it is
 * better, and takes from the long one what it has not earned. */
un_status un_try_steady(un_stretch *c, const un_machine *machine, un_error *err);

#endif
