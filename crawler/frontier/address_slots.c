#include "crawler/frontier/address_slots.h"

#include <pthread.h>

#include "parse/base/memory.h"
#include "parse/base/table.h"
#include "storage/seen.h"

typedef struct {
    table_node node;
    int64_t in_use;
    list waiters;
} busy_address;

struct address_slots {
    pthread_mutex_t lock;
    int64_t per_address;
    table busy;
};

address_slots *address_slots_new(int64_t per_address) {
    address_slots *slots = memory_zeroed(1, sizeof *slots);
    pthread_mutex_init(&slots->lock, NULL);
    slots->per_address = per_address;
    return slots;
}

void address_slots_free(address_slots *slots) {
    if (!slots)
        return;
    table_clear(&slots->busy, table_node_free);
    pthread_mutex_destroy(&slots->lock);
    free(slots);
}

static busy_address *entry_for(address_slots *slots, const address *ip) {
    uint64_t key = fingerprint_of((span){(const char *)ip->bytes, sizeof ip->bytes});
    table_node *node = table_find(&slots->busy, key);
    if (node)
        return CONTAINER_OF(node, busy_address, node);
    busy_address *entry = memory_zeroed(1, sizeof *entry);
    table_insert(&slots->busy, &entry->node, key);
    return entry;
}

bool address_slots_take(address_slots *slots, const address *ip, address_waiter *waiter) {
    pthread_mutex_lock(&slots->lock);
    busy_address *entry = entry_for(slots, ip);
    bool has_room = entry->in_use < slots->per_address;
    if (has_room)
        entry->in_use++;
    else
        list_append(&entry->waiters, &waiter->node);
    pthread_mutex_unlock(&slots->lock);
    return has_room;
}

void address_slots_release(address_slots *slots, const address *ip) {
    pthread_mutex_lock(&slots->lock);
    busy_address *entry = entry_for(slots, ip);
    list_node *next = list_pop(&entry->waiters);
    if (next) {
        address_waiter *waiter = CONTAINER_OF(next, address_waiter, node);
        loop_post(waiter->home, &waiter->granted);
    } else if (--entry->in_use == 0) {
        table_remove(&slots->busy, &entry->node);
        free(entry);
    }
    pthread_mutex_unlock(&slots->lock);
}
