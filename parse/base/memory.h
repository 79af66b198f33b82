/* parse/base/memory.h: allocation that never returns NULL. Release with free().
 * Running out of memory aborts: to a crawl folder that is one more crash, which `resume` mends. */
#ifndef PARSE_BASE_MEMORY_H
#define PARSE_BASE_MEMORY_H
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t size);
/* Returns `items` with room for `needed` of them, growing `*capacity` geometrically. */
__attribute__((returns_nonnull)) void *memory_grow(void *items, size_t *capacity, size_t needed,
                                                   size_t item_size);
#endif
