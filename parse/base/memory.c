#include "parse/base/memory.h"

static void *or_abort(void *block) {
    if (!block)
        abort();
    return block;
}

void *memory_zeroed(size_t count, size_t size) {
    return or_abort(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *block, size_t size) {
    return or_abort(realloc(block, size ? size : 1));
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity)
        return items;
    size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = grown > needed ? grown : needed;
    return or_abort(reallocarray(items, *capacity, item_size));
}
