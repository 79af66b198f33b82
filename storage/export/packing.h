/* storage/export/packing.h: carries several texts from a worker in one result. Thread: any. */
#ifndef STORAGE_EXPORT_PACKING_H
#define STORAGE_EXPORT_PACKING_H
#include "parse/base/buffer.h"

static inline void pack(span text, buffer *result) {
    buffer_append(result, (span){(const char *)&text.length, sizeof text.length});
    buffer_append(result, text);
}

/* Empty after the last. */
static inline span unpack(span *result) {
    size_t length;
    if (result->length < sizeof length)
        return (span){0};
    memcpy(&length, result->data, sizeof length);
    span text = span_first(span_skip(*result, sizeof length), length);
    *result = span_skip(*result, sizeof length + length);
    return text;
}
#endif
