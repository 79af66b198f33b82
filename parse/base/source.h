/* parse/base/source.h: bytes that may be too many for memory, read piece by piece. */
#ifndef PARSE_BASE_SOURCE_H
#define PARSE_BASE_SOURCE_H
#include "parse/base/buffer.h"

typedef struct {
    uint64_t length;
    /* All the bytes, when `read_at` is NULL. */
    const char *memory;
    /* Some bytes from `offset` on, perhaps held in `scratch`. Empty when they cannot be read. */
    span (*read_at)(const void *context, uint64_t offset, buffer *scratch);
    const void *context;
} source;

static inline source source_of(span bytes) {
    return (source){.length = bytes.length, .memory = bytes.data};
}

/* The piece at `*offset`, which moves past it. Empty at the end, and after a failed read, which
 * leaves `*offset` short of the length. */
static inline span source_next(const source *from, uint64_t *offset, buffer *scratch) {
    if (*offset >= from->length)
        return (span){0};
    span piece = from->read_at ? from->read_at(from->context, *offset, scratch)
                               : span_skip((span){from->memory, from->length}, *offset);
    *offset += piece.length;
    return piece;
}
#endif
