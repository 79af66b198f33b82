/* tests/support/check.h: cmocka, with the headers that it needs first and a few more assertions. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "parse/base/span.h"

#define assert_span_equal(actual, expected) check_span_equal(actual, expected, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)

void check_span_equal(span actual, const char *expected, const char *file, int line);
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
#endif
