/* parse/base/buffer.h: a growing run of bytes. {0} is an empty buffer. */
#ifndef PARSE_BASE_BUFFER_H
#define PARSE_BASE_BUFFER_H
#include <stdarg.h>

#include "parse/base/memory.h"
#include "parse/base/span.h"

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} buffer;

/* Room for `extra` more bytes and a NUL. The caller writes there and adds to `length`. */
static inline char *buffer_reserve(buffer *target, size_t extra) {
    if (!target->data || target->capacity - target->length <= extra)
        target->data = memory_grow(target->data, &target->capacity, target->length + extra + 1, 1);
    return target->data + target->length;
}

/* `bytes` must not point into `target`. */
static inline void buffer_append(buffer *target, span bytes) {
    if (bytes.length)
        memcpy(buffer_reserve(target, bytes.length), bytes.data, bytes.length);
    target->length += bytes.length;
}

static inline void buffer_push(buffer *target, char byte) {
    *buffer_reserve(target, 1) = byte;
    target->length++;
}

static inline span buffer_span(const buffer *from) {
    return (span){from->data, from->length};
}

/* The contents as a C string, valid until the next change. */
static inline const char *buffer_text(buffer *from) {
    *buffer_reserve(from, 0) = '\0';
    return from->data;
}

__attribute__((format(printf, 2, 3))) void buffer_printf(buffer *target, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vprintf(buffer *target, const char *format,
                                                          va_list arguments);
/* Empties a scratch buffer, and gives its memory back if one large job made it grow. */
void buffer_recycle(buffer *target);
void buffer_free(buffer *target);
#endif
