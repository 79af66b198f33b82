#include "parse/base/buffer.h"

#include <stdio.h>

enum {
    LARGEST_RECYCLED = 4 << 20
};

void buffer_printf(buffer *target, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(target, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(buffer *target, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = buffer_reserve(target, strlen(format));
    size_t room = target->capacity - target->length;
    int written = vsnprintf(end, room, format, arguments);
    size_t length = written > 0 ? (size_t)written : 0;
    if (length >= room)
        vsnprintf(buffer_reserve(target, length), length + 1, format, again);
    target->length += length;
    va_end(again);
}

void buffer_recycle(buffer *target) {
    if (target->capacity > LARGEST_RECYCLED)
        buffer_free(target);
    target->length = 0;
}

void buffer_free(buffer *target) {
    free(target->data);
    *target = (buffer){0};
}
