/* cmocka, and the checks that it lacks. */
#ifndef UN_TESTS_CHECK_H
#define UN_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/random.h"
#include "unnoise/base.h"

/* Unlike cmocka's assert_float_equal, these fail on NaN and keep their precision. */
#define assert_near(value, expected, tolerance)                                                    \
    check_between(value, (expected) - (tolerance), (expected) + (tolerance), #value, __FILE__,     \
                  __LINE__)
#define assert_at_least(value, low) check_between(value, low, INFINITY, #value, __FILE__, __LINE__)
#define assert_at_most(value, high)                                                                \
    check_between(value, -INFINITY, high, #value, __FILE__, __LINE__)
void check_between(long double value, long double low, long double high, const char *what,
                   const char *file, int line);

/* Pass &test_error to the call, and a failure shows its message. */
extern un_error test_error;
#define assert_ok(call) check_ok(call, __FILE__, __LINE__)
void check_ok(un_status status, const char *file, int line);

/* Zeroed memory that lasts until the program ends. */
void *test_array(size_t count, size_t size);
double *test_noise(size_t count, uint64_t seed); /* White, Gaussian, of unit power. */
double test_snr_db(const double *clean, const double *estimate, size_t count);

/* Runs the tests once for each instruction set that this processor has. They find it in test_isa.
 */
extern un_isa test_isa;
#define run_on_each_isa(tests) run_each_isa(tests, UN_COUNT(tests))
int run_each_isa(const struct CMUnitTest *tests, size_t count);

#endif
