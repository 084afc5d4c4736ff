/* Numbers in text, against the C library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/number.h"
#include "support/check.h"

enum { TRIALS = 100000 };

static void check_reading(const char *text) {
    double number = NAN, expected = strtod(text, NULL);
    assert_ptr_equal(un_scan_number(un_span_of(text), '.', &number), strchr(text, '\0'));
    if (number != expected) fail_msg("%s gave %a, not %a", text, number, expected);
}

static double any_size(const double *noise, size_t i) {
    return noise[i] * pow(10, (int)(i % 61) - 30);
}

static void numbers_are_read_as_strtod_reads_them(void **state) {
    (void)state;
    static const char *const hard[] = {"9007199254740993",
                                       "9007199254740993.0001",
                                       "1e23",
                                       "4.9e-324",
                                       "1.7976931348623157e308",
                                       "18446744073709551616",
                                       "-.5",
                                       "+5.",
                                       "0.00000000000000000000001234567890123456789"};
    for (size_t i = 0; i < UN_COUNT(hard); i++) check_reading(hard[i]);
    const double *noise = test_noise(TRIALS, 1);
    for (size_t i = 0; i < TRIALS; i++) {
        char text[128];
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", (int)(i % 23), any_size(noise, i));
        check_reading(text);
    }
}

static void printed_numbers_read_back_to_the_bit(void **state) {
    (void)state;
    const double *noise = test_noise(TRIALS, 2);
    char text[UN_NUMBER_BYTES];
    for (size_t i = 0; i < TRIALS; i++) {
        double number = any_size(noise, i);
        size_t length = un_print_number(text, number, '.');
        assert_int_equal(length, strlen(text));
        if (strtod(text, NULL) != number) fail_msg("%a was printed as %s", number, text);
    }
}

static void short_numbers_are_printed_short(void **state) {
    (void)state;
    static const char *const texts[] = {"0",        "-0,1",    "1200",  "61379,36",
                                        "0,000001", "2,5e-07", "1e+300"};
    for (size_t i = 0; i < UN_COUNT(texts); i++) {
        char text[UN_NUMBER_BYTES];
        double number = NAN;
        un_scan_number(un_span_of(texts[i]), ',', &number);
        un_print_number(text, number, ',');
        assert_string_equal(text, texts[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
                                       cmocka_unit_test(printed_numbers_read_back_to_the_bit),
                                       cmocka_unit_test(short_numbers_are_printed_short)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
