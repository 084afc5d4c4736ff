/* An HTML page that stands alone. Whatever is passed as text is escaped, so it stays text.
 * A failed allocation is remembered, and reported when the page is closed. */
#ifndef UN_REPORT_PAGE_H
#define UN_REPORT_PAGE_H

#include "base/memory.h"
#include "base/text.h"

/* Start from {0}. */
typedef struct {
    un_text html;
    un_pool pool; /* For what is needed while the page is written. */
} un_page;

/* Makes a document of what was written, with the verdict on top: its first line is the headline. */
un_status un_page_close(un_page *page, const char *title, const char *verdict, un_error *err);
void un_page_free(un_page *page);

/* Markup, as it is: never pass it anything that came from a file or a user. */
#define UN_MARKUP(page, ...) un_text_append(&(page)->html, __VA_ARGS__)
void un_page_text(un_page *page, const char *text);
/* <tag>text</tag> */
void un_page_element(un_page *page, const char *tag, const char *text);
/* A string that lasts as long as the page. Never NULL. */
UN_PRINTF(2, 3) const char *un_page_format(un_page *page, const char *format, ...);

/* A heading and a note on how to read what follows. */
void un_section_begin(un_page *page, const char *title, const char *note);
void un_section_end(un_page *page);

/* `cells` holds the text row by row. The first row and the first column are headings. `tints` may
 * be NULL, or gives each cell a background from 0 (none) to 1. */
void un_page_table(un_page *page, const char *title, const char *const *cells, const double *tints,
                   size_t rows, size_t columns);

#endif
