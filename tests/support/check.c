#include "tests/support/check.h"

void check_span_equal(span actual, const char *expected, const char *file, int line) {
    if (span_equal(actual, span_of(expected)))
        return;
    print_error("\"%.*s\" != \"%s\"\n", SPAN_ARGS(actual), expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    print_error("\"%s\" %s:\n%s\n", part, wanted ? "is missing from" : "must not be in",
                text ? text : "(null)");
    _fail(file, line);
}
