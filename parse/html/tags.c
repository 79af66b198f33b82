#include "parse/html/tags.h"

/* A name's first seven bytes and its length as one number, which the compiler works out for a
 * literal, so that a look-up is a few comparisons of integers. */
enum {
    KEY_BYTES = 7
};
#define KEY_BYTE(name, i) ((uint64_t)(name "\0\0\0\0\0\0")[i] << 8 * ((i) + 1))
#define KEY(name)                                                                                  \
    ((sizeof(name) - 1) | KEY_BYTE(name, 0) | KEY_BYTE(name, 1) | KEY_BYTE(name, 2) |              \
     KEY_BYTE(name, 3) | KEY_BYTE(name, 4) | KEY_BYTE(name, 5) | KEY_BYTE(name, 6))

static const struct {
    const char *name;
    unsigned traits;
} tags[TAG_COUNT] = {
#define TAG(constant, name, traits) [TAG_##constant] = {name, traits},
#include "parse/html/tags.def"
#undef TAG
};

/* Inlined for each length, which leaves only the names of that length to compare. */
__attribute__((always_inline)) static inline html_tag tag_of_length(const char *text,
                                                                    size_t length) {
    uint64_t key = length & 0xff;
    for (size_t i = 0; i < length && i < KEY_BYTES; i++)
        key |= (uint64_t)(uint8_t)ascii_lower(text[i]) << 8 * (i + 1);
#define TAG(constant, name, traits)                                                                \
    if (length == sizeof(name) - 1 && key == KEY(name))                                            \
        return TAG_##constant;
#include "parse/html/tags.def"
#undef TAG
    return TAG_OTHER;
}

html_tag html_tag_named(span name) {
    switch (name.length) {
    case 1:
        return tag_of_length(name.data, 1);
    case 2:
        return tag_of_length(name.data, 2);
    case 3:
        return tag_of_length(name.data, 3);
    case 4:
        return tag_of_length(name.data, 4);
    default:
        break;
    }
    html_tag tag = tag_of_length(name.data, name.length);
    return name.length <= KEY_BYTES || span_equal_fold(name, span_of(tags[tag].name)) ? tag
                                                                                      : TAG_OTHER;
}

bool html_tag_has(html_tag tag, unsigned trait) {
    return tags[tag].traits & trait;
}
