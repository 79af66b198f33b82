#include "parse/base/problem.h"

#include <stdarg.h>
#include <stdio.h>

bool problem_set(problem *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text, sizeof out->text, format, arguments);
    va_end(arguments);
    out->system_error = 0;
    return false;
}
