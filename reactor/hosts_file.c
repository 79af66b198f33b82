#include "reactor/hosts_file.h"

#include <stdio.h>

#include "parse/base/memory.h"

typedef struct {
    char *name;
    address ip;
    size_t order;
} host_entry;

struct hosts_file {
    host_entry *entries; /* by name, then order */
    size_t count, capacity;
};

static int compare_names(const char *name, span other) {
    int order = strncmp(name, other.data, other.length);
    return order ? order : name[other.length] != '\0';
}

static int compare_entries(const void *left, const void *right) {
    const host_entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void add_line(hosts_file *hosts, char *line) {
    static const char blanks[] = " \t\r\n";
    line[strcspn(line, "#")] = '\0';
    char *rest;
    address ip;
    if (!address_parse(span_of(strtok_r(line, blanks, &rest)), &ip))
        return;
    for (char *name; (name = strtok_r(NULL, blanks, &rest)); hosts->count++) {
        for (char *letter = name; *letter; letter++)
            *letter = ascii_lower(*letter);
        hosts->entries =
            memory_grow(hosts->entries, &hosts->capacity, hosts->count + 1, sizeof(host_entry));
        hosts->entries[hosts->count] = (host_entry){span_copy(span_of(name)), ip, hosts->count};
    }
}

hosts_file *hosts_file_read(const char *path) {
    hosts_file *hosts = memory_zeroed(1, sizeof *hosts);
    FILE *file = fopen(path, "re");
    if (!file)
        return hosts;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;)
        add_line(hosts, line);
    free(line);
    fclose(file);
    if (hosts->count)
        qsort(hosts->entries, hosts->count, sizeof(host_entry), compare_entries);
    return hosts;
}

void hosts_file_free(hosts_file *hosts) {
    if (!hosts)
        return;
    for (size_t i = 0; i < hosts->count; i++)
        free(hosts->entries[i].name);
    free(hosts->entries);
    free(hosts);
}

size_t hosts_file_find(const hosts_file *hosts, span name, address *out, size_t capacity) {
    size_t first = 0;
    for (size_t end = hosts->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_names(hosts->entries[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t found = 0;
    for (size_t i = first; i < hosts->count && found < capacity; i++) {
        if (compare_names(hosts->entries[i].name, name) != 0)
            break;
        out[found++] = hosts->entries[i].ip;
    }
    return found;
}
