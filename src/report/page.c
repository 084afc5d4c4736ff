#include "report/page.h"

#include <string.h>

#include "base/common.h"

/* These keep the page small whatever the labels in a file are. */
enum { LONGEST_TEXT = 600, MOST_VERDICT_LINES = 80 };

/* The series' colours are Okabe and Ito's, which colour-blind readers can tell apart. */
static const char style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2024;--soft:#565e66;--rule:#dde1e5;"
    "--card:#f3f5f7;--s0:#d97f00;--s1:#0072b2;--s2:#009e73;--s3:#cc79a7;--s4:#565e66;"
    "--s5:#56b4e9;--s6:#b8a800;--s7:#d55e00}"
    "@media(prefers-color-scheme:dark){:root{--paper:#15181b;--ink:#e8eaed;--soft:#a7afb8;"
    "--rule:#33393f;--card:#20252a;--s0:#e69f00;--s1:#56b4e9;--s2:#1fc393;--s4:#c2c8cf;"
    "--s5:#2f84c4;--s6:#f0e442}}"
    "body{margin:0 auto;max-width:58rem;padding:1rem;background:var(--paper);color:var(--ink);"
    "font:1rem/1.45 system-ui,sans-serif;overflow-wrap:anywhere}"
    "header{background:var(--card);border-radius:.6rem;padding:1rem 1.2rem;overflow-x:auto}"
    "pre{margin:0;font-size:.85rem}"
    "section+header{margin-top:2.5rem}header p{white-space:pre-line}"
    "h1{font-size:1.4rem;line-height:1.25;margin:.3rem 0 .5rem}"
    "h2{font-size:1.15rem;margin:2rem 0 .2rem}p{margin:.3rem 0}"
    "small,section>p,footer{color:var(--soft)}section>p,footer{font-size:.92rem}"
    "footer,details{margin-top:1.6rem}summary{cursor:pointer}"
    "figure{margin:.7rem 0 0}figcaption,caption{font-size:.88rem;text-align:left}"
    "figcaption span{color:var(--soft);margin-right:1em}figcaption b{margin-right:.6em}"
    ".key{display:inline-block;color:var(--ink)}.key svg{width:26px;height:10px;margin-right:.3em}"
    ".row{display:flex;flex-wrap:wrap;gap:0 1.2rem}.row>figure{flex:1 1 16rem;min-width:0}"
    "audio{display:block;width:100%;margin-top:.2rem}"
    ".frame{font-size:.75rem;padding:.5rem 1rem}.titled{padding-bottom:2.5rem}"
    ".plot{display:block;width:100%;overflow:visible}"
    ".strip{height:4rem}.low{height:7rem}.tall{height:13rem}.square{aspect-ratio:1;max-width:24rem}"
    "text{fill:var(--soft)}.grid{stroke:var(--rule);fill:none}"
    ".label{fill:var(--ink);stroke:var(--paper);stroke-width:3px;paint-order:stroke}"
    "path{fill:none;stroke-width:1.2px;stroke-linejoin:round;stroke-linecap:round;"
    "vector-effect:non-scaling-stroke}"
    ".curve{stroke-width:2px}.faint{stroke-width:.7px;opacity:.65}.dots{stroke-width:2.5px}"
    ".bars{stroke-width:5px;stroke-linecap:butt}.marks{stroke-width:7px}.nodes{stroke-width:13px}"
    ".s0{stroke:var(--s0)}.s1{stroke:var(--s1)}.s2{stroke:var(--s2)}.s3{stroke:var(--s3)}"
    ".s4{stroke:var(--s4)}.s5{stroke:var(--s5)}.s6{stroke:var(--s6)}.s7{stroke:var(--s7)}"
    ".curve.s2{stroke-dasharray:8 4}.curve.s3{stroke-dasharray:1 4}"
    ".curve.s5{stroke-dasharray:4 4}.curve.s6{stroke-dasharray:8 4 1 4}"
    ".scale{display:inline-block;width:7rem;height:.7rem;margin:0 .4em}"
    ".table{overflow-x:auto;margin-top:.7rem}caption{font-weight:700}"
    "table{min-width:min(100%,20rem);border-collapse:collapse;font-size:.88rem;font-variant-"
    "numeric:tabular-nums}"
    "th,td{padding:.25rem .6rem;border-bottom:1px solid "
    "var(--rule);text-align:right}"
    "th{overflow-wrap:normal}td{white-space:nowrap}"
    "th:first-child{text-align:left}tbody th{font-weight:400}";

static void append_escaped(un_page *page, const char *text, size_t length) {
    for (size_t i = 0; i < un_min(length, LONGEST_TEXT); i++) {
        if (strchr("<>&\"'", text[i]))
            UN_MARKUP(page, "&#%d;", text[i]);
        else
            UN_MARKUP(page, "%c", text[i]);
    }
    if (length > LONGEST_TEXT) UN_MARKUP(page, "&hellip;");
}

void un_page_text(un_page *page, const char *text) { append_escaped(page, text, strlen(text)); }

void un_page_element(un_page *page, const char *tag, const char *text) {
    UN_MARKUP(page, "<%s>", tag);
    un_page_text(page, text);
    UN_MARKUP(page, "</%s>", tag);
}

const char *un_page_format(un_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = un_pool_vformat(&page->pool, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

static void write_verdict(un_page *page, const char *verdict) {
    for (int line = 0; *verdict && line < MOST_VERDICT_LINES; line++) {
        size_t length = strcspn(verdict, "\n");
        const char *tag = line == 0         ? "h1"
                          : *verdict == ' ' ? "pre"
                                            : "p"; /* Tables are indented. */
        UN_MARKUP(page, "<%s>", tag);
        append_escaped(page, verdict, length);
        UN_MARKUP(page, "</%s>\n", tag);
        verdict += length + (verdict[length] == '\n');
    }
    if (*verdict) UN_MARKUP(page, "<p>&hellip;</p>");
}

static void write_head(un_page *page, const char *title, const char *verdict) {
    UN_MARKUP(page,
              "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
              "img-src data:;media-src data:;style-src 'unsafe-inline'\">\n<style>%s</style>\n",
              style);
    un_page_element(page, "title", title);
    UN_MARKUP(page, "</head>\n<body><header>");
    un_page_element(page, "small", title);
    write_verdict(page, verdict);
    UN_MARKUP(page, "</header>\n");
}

un_status un_page_close(un_page *page, const char *title, const char *verdict, un_error *err) {
    un_text body = page->html;
    page->html = (un_text){.failed = body.failed};
    write_head(page, title, verdict);
    UN_MARKUP(page, "%s<footer>Made by unnoise %s.</footer></body></html>\n",
              body.data ? body.data : "", un_version());
    un_text_free(&body);
    return page->html.failed || page->pool.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

void un_page_free(un_page *page) {
    un_text_free(&page->html);
    un_pool_free(&page->pool);
}

void un_section_begin(un_page *page, const char *title, const char *note) {
    UN_MARKUP(page, "<section>");
    un_page_element(page, "h2", title);
    un_page_element(page, "p", note);
}

void un_section_end(un_page *page) { UN_MARKUP(page, "</section>\n"); }

void un_page_table(un_page *page, const char *title, const char *const *cells, const double *tints,
                   size_t rows, size_t columns) {
    enum { STRONGEST_TINT = 0x90 }; /* Text stays readable on it, in light and in dark. */
    UN_MARKUP(page, "<div class=\"table\"><table>");
    if (title) un_page_element(page, "caption", title);
    for (size_t r = 0; r < rows; r++) {
        UN_MARKUP(page, "%s<tr>", r == 0 ? "<thead>" : r == 1 ? "<tbody>" : "");
        for (size_t at = r * columns; at < (r + 1) * columns; at++) {
            const char *tag = r == 0 || at == r * columns ? "th" : "td";
            UN_MARKUP(page, "<%s", tag);
            if (tints && tints[at] > 0)
                UN_MARKUP(page, " style=\"background:#2f84c4%02x\"",
                          (unsigned)(STRONGEST_TINT * un_clamp(tints[at], 0, 1)));
            UN_MARKUP(page, ">");
            un_page_text(page, cells[at]);
            UN_MARKUP(page, "</%s>", tag);
        }
        UN_MARKUP(page, "</tr>");
    }
    UN_MARKUP(page, "</table></div>\n");
}
