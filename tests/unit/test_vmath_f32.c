#define UN_REAL_BITS 32
#include "vmath_checks.h"

int main(void) { return cmocka_run_group_tests(vmath_tests, NULL, NULL); }
