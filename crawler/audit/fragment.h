/* crawler/audit/fragment.h: whether a link's fragment names a place on a page, as a browser
 * decides. A page's ids are kept as sorted 32-bit hashes. Thread: any. */
#ifndef CRAWLER_AUDIT_FRAGMENT_H
#define CRAWLER_AUDIT_FRAGMENT_H
#include "parse/base/buffer.h"

typedef struct {
    uint32_t *hashes;
    uint32_t count;
} id_set;

/* What an id must match, of a fragment with its "#". Empty when any page will do: "#", "#top", a
 * text fragment, or a script's route. */
span fragment_name(span fragment);
/* Whether the page only forwards with a <meta> refresh, as static sites redirect. Their scripts
 * take the fragment along. */
bool fragment_is_passed_on(span html);
/* `names` is a document's `targets`. The caller frees `hashes`. */
id_set id_set_of(span names);
bool id_set_has(id_set ids, span name);
#endif
