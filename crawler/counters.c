#include "crawler/counters.h"

const char *counter_name(counter_id id) {
    static const char *const names[] = {
#define X(constant, name, kind, help) name,
#include "crawler/counters.def"
#undef X
    };
    return names[id];
}
