/* Decimal numbers, read and written exactly, quickly, and the same in every locale. */
#ifndef UN_IO_NUMBER_H
#define UN_IO_NUMBER_H

#include "io/words.h"

enum { UN_NUMBER_BYTES = 32 };

/* Reads the number that starts `text`, and returns where it ends, or NULL if there is none. */
const char *un_scan_number(un_span text, char mark, double *number);
/* True if `text`, once trimmed, is a finite number with a point as its mark. */
bool un_span_number(un_span text, double *number);
/* The same for a whole number from `least` to `most`. */
bool un_span_integer(un_span text, int64_t least, int64_t most, int64_t *integer);

/* Text that reads back as the same finite number. Returns its length. */
size_t un_print_number(char text[UN_NUMBER_BYTES], double number, char mark);

#endif
