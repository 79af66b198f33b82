/* parse/base/list.h: an intrusive doubly linked list. {0} is an empty list. */
#ifndef PARSE_BASE_LIST_H
#define PARSE_BASE_LIST_H
#include <stddef.h>

typedef struct list_node {
    struct list_node *previous, *next;
} list_node;

typedef struct {
    list_node *first, *last;
    size_t count;
} list;

/* Puts `node` in front of `next`, or last when `next` is NULL. */
static inline void list_insert(list *into, list_node *node, list_node *next) {
    node->next = next;
    node->previous = next ? next->previous : into->last;
    *(node->previous ? &node->previous->next : &into->first) = node;
    *(next ? &next->previous : &into->last) = node;
    into->count++;
}

static inline void list_append(list *into, list_node *node) {
    list_insert(into, node, NULL);
}

static inline void list_remove(list *from, list_node *node) {
    *(from->first == node ? &from->first : &node->previous->next) = node->next;
    *(node->next ? &node->next->previous : &from->last) = node->previous;
    *node = (list_node){0};
    from->count--;
}

/* NULL when the list is empty. */
static inline list_node *list_pop(list *from) {
    list_node *node = from->first;
    if (node)
        list_remove(from, node);
    return node;
}
#endif
