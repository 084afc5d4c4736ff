#include "support/check.h"

#include <stdlib.h>

un_error test_error;
un_isa test_isa;
static un_pool arrays;

void check_between(long double value, long double low, long double high, const char *what,
                   const char *file, int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %.12Lg, outside %.12Lg to %.12Lg\n", what, value, low, high);
    _fail(file, line);
}

void check_ok(un_status status, const char *file, int line) {
    if (status == UN_OK) return;
    print_error("status %d: %s\n", status, test_error.text);
    _fail(file, line);
}

static void free_arrays(void) { un_pool_free(&arrays); }

void *test_array(size_t count, size_t size) {
    if (!arrays.newest && atexit(free_arrays) != 0) abort();
    void *array = un_pool_take(&arrays, count, size);
    if (!array) abort();
    return array;
}

double *test_noise(size_t count, uint64_t seed) {
    double *noise = test_array(count, sizeof *noise);
    un_random random = un_random_seeded(seed, 0);
    for (size_t n = 0; n < count; n++) noise[n] = un_random_normal(&random);
    return noise;
}

double test_snr_db(const double *clean, const double *estimate, size_t count) {
    double signal = 0, error = 0;
    for (size_t n = 0; n < count; n++) {
        signal += un_square(clean[n]);
        error += un_square(estimate[n] - clean[n]);
    }
    return 10 * log10(signal / error);
}

int run_each_isa(const struct CMUnitTest *tests, size_t count) {
    int failed = 0;
    for (test_isa = UN_ISA_GENERIC; test_isa <= UN_ISA_NEON; test_isa++) {
        if (!un_isa_available(test_isa)) continue;
        print_message("instruction set: %s\n", un_isa_name(test_isa));
        failed |= _cmocka_run_group_tests(un_isa_name(test_isa), tests, count, NULL, NULL);
    }
    return failed != 0;
}
