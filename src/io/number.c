#include "io/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* How many digits fit 64 bits, and which powers of ten a double and a long double hold exactly. */
enum { MOST_DIGITS = 19, DOUBLE_POWERS = 22, LONG_POWERS = 27, LONGEST_NUMBER = 400 };

static const double powers[DOUBLE_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static long double long_power(int exponent) {
    if (exponent <= DOUBLE_POWERS) return powers[exponent];
    return (long double)powers[DOUBLE_POWERS] * powers[exponent - DOUBLE_POWERS];
}

/* One operation on exact operands rounds correctly (Clinger, 1990). Through a long double it is
 * rounded twice, which errs only if the first result lies midway between two doubles. */
static bool scale_exactly(uint64_t digits, int exponent, double *number) {
    int size = exponent < 0 ? -exponent : exponent;
    if (digits >> DBL_MANT_DIG == 0 && size <= DOUBLE_POWERS) {
        double whole = (double)(int64_t)digits;
        *number = exponent < 0 ? whole / powers[size] : whole * powers[size];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || size > LONG_POWERS) return false;
    long double wide = exponent < 0 ? digits / long_power(size) : digits * long_power(size);
    *number = (double)wide;
    long double mirrored = wide + (wide - *number);
    return wide == *number || (double)mirrored != mirrored;
}

static __attribute__((noinline)) bool scan_slowly(un_span text, char mark, double *number) {
    char plain[LONGEST_NUMBER + 1];
    size_t length = un_span_length(text);
    if (length > LONGEST_NUMBER) return false;
    for (size_t i = 0; i < length; i++) plain[i] = text.start[i] == mark ? '.' : text.start[i];
    plain[length] = '\0';
    return un_parse_number(plain, number);
}

static const char *scan_digits(const char *at, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (; at < end && un_is_digit(*at); at++) sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

static const char *scan_exponent(const char *at, const char *end, int *exponent) {
    enum { LONGEST = 4 };
    if (end - at < 2 || (*at | ' ') != 'e') return at;
    const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
    uint64_t size = 0;
    const char *after = scan_digits(first, end, &size);
    if (after == first || after - first > LONGEST) return at;
    *exponent += at[1] == '-' ? -(int)size : (int)size;
    return after;
}

static ptrdiff_t leading_zeros(const char *at, const char *end, char mark) {
    ptrdiff_t zeros = 0;
    for (; at < end && (*at == '0' || *at == mark); at++) zeros += *at == '0';
    return zeros;
}

const char *un_scan_number(un_span text, char mark, double *number) {
    if (text.start == text.end) return NULL;
    bool negative = *text.start == '-';
    const char *first = text.start + (negative | (*text.start == '+'));
    uint64_t digits = 0;
    const char *at = scan_digits(first, text.end, &digits);
    ptrdiff_t count = at - first;
    int exponent = 0;
    if (at < text.end && *at == mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, text.end, &digits);
        count += at - fraction;
        exponent = (int)(fraction - at);
    }
    if (count == 0) return NULL;
    if (count > MOST_DIGITS) count -= leading_zeros(first, at, mark);
    at = scan_exponent(at, text.end, &exponent);
    double size;
    if ((count > MOST_DIGITS || !scale_exactly(digits, exponent, &size)) &&
        !scan_slowly((un_span){first, at}, mark, &size))
        return NULL;
    static const double signs[] = {1, -1}; /* A branch would be mispredicted half the time. */
    *number = size * signs[negative];
    return at;
}

bool un_span_number(un_span text, double *number) {
    text = un_trim(text);
    const char *end = un_scan_number(text, '.', number);
    return end && end == text.end && isfinite(*number);
}

bool un_span_integer(un_span text, int64_t least, int64_t most, int64_t *integer) {
    double number;
    if (!un_span_number(text, &number) || number != floor(number) || fabs(number) > 0x1p53)
        return false;
    *integer = (int64_t)number;
    return *integer >= least && *integer <= most;
}

static size_t print_fixed(char *text, uint64_t digits, int decimals, char mark) {
    char backwards[UN_NUMBER_BYTES];
    size_t count = 0;
    for (; decimals > 0 && digits % 10 == 0; decimals--) digits /= 10;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0) backwards[count++] = mark;
        backwards[count++] = (char)('0' + digits % 10);
    }
    for (size_t i = 0; i < count; i++) text[i] = backwards[count - 1 - i];
    text[count] = '\0';
    return count;
}

static size_t print_with_exponent(char *text, size_t room, double size, char mark) {
    size_t length = 0;
    double again = NAN;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG && again != size; digits++) {
        length = (size_t)snprintf(text, room, "%.*g", digits, size);
        char *locale_mark = text + strspn(text, "0123456789");
        if (*locale_mark && *locale_mark != 'e') *locale_mark = mark;
        un_scan_number((un_span){text, text + length}, mark, &again);
    }
    return length;
}

/* Tries 15, 16 and 17 significant digits. */
static size_t print_size(char *text, size_t room, double size, char mark) {
    if (size == 0) return print_fixed(text, 0, 0, mark);
    if (!(size >= 1e-6 && size < 1e15)) return print_with_exponent(text, room, size, mark);
    int decimals = DBL_DIG - 1 - (int)floor(log10(size));
    for (int extra = 0; extra <= DBL_DECIMAL_DIG - DBL_DIG; extra++, decimals++) {
        if (decimals < 0) continue;
        uint64_t digits = (uint64_t)llrintl(size * long_power(decimals));
        double again;
        if (scale_exactly(digits, -decimals, &again) && again == size)
            return print_fixed(text, digits, decimals, mark);
    }
    return print_with_exponent(text, room, size, mark);
}

size_t un_print_number(char text[UN_NUMBER_BYTES], double number, char mark) {
    size_t sign = signbit(number) != 0;
    text[0] = '-';
    return sign + print_size(text + sign, UN_NUMBER_BYTES - sign, fabs(number), mark);
}
