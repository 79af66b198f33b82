/* crawler/frontier/address_slots.h: --per-ip, across reactors. A freed slot goes straight to the
 * longest waiter, so that the hosts of one address take turns. Thread: any. */
#ifndef CRAWLER_FRONTIER_ADDRESS_SLOTS_H
#define CRAWLER_FRONTIER_ADDRESS_SLOTS_H
#include "parse/address.h"
#include "parse/base/list.h"
#include "reactor/loop.h"

typedef struct address_slots address_slots;

/* The caller's; it lasts until `granted` is delivered on `home`. */
typedef struct {
    list_node node;
    loop *home;
    loop_message granted;
} address_waiter;

address_slots *address_slots_new(int64_t per_address);
void address_slots_free(address_slots *slots); /* accepts NULL */

/* False when the address is full: the waiter will be granted a slot later. */
bool address_slots_take(address_slots *slots, const address *ip, address_waiter *waiter);
void address_slots_release(address_slots *slots, const address *ip);
#endif
