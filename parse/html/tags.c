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

static html_tag tag_with_key(uint64_t key) {
#define TAG(constant, name, traits)                                                                \
    if (key == KEY(name))                                                                          \
        return TAG_##constant;
#include "parse/html/tags.def"
#undef TAG
    return TAG_OTHER;
}

html_tag html_tag_named(span name) {
    uint64_t key = name.length & 0xff;
    for (size_t i = 0; i < name.length && i < KEY_BYTES; i++)
        key |= (uint64_t)(uint8_t)ascii_lower(name.data[i]) << 8 * (i + 1);
    html_tag tag = tag_with_key(key);
    return name.length <= KEY_BYTES || span_equal_fold(name, span_of(tags[tag].name)) ? tag
                                                                                      : TAG_OTHER;
}

bool html_tag_has(html_tag tag, unsigned trait) {
    return tags[tag].traits & trait;
}
