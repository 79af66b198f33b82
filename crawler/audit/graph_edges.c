/* The links that may be at fault wait in a nameless file, as there can be tens of millions. */
#include "crawler/audit/graph_state.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The two texts follow it. Only this process reads the file, so pointers will do. */
typedef struct {
    graph_node *page, *target;
    uint16_t fragment_length, anchor_length;
    uint32_t is_in_style_sheet;
} saved_edge;

static bool fail(problem *error) {
    return problem_set(error,
                       "cannot keep a temporary file in %s: %s; set TMPDIR to another folder",
                       temporary_directory(), strerror(errno));
}

bool edges_open(link_graph *graph, problem *error) {
    buffer path = {0};
    buffer_printf(&path, "%s/trawl-links-XXXXXX", temporary_directory());
    buffer_text(&path);
    int fd = mkostemp(path.data, O_CLOEXEC);
    if (fd >= 0 && unlink(path.data) == 0)
        graph->edges = fdopen(fd, "w+");
    bool sound = graph->edges || fail(error);
    if (!sound && fd >= 0)
        close(fd);
    buffer_free(&path);
    return sound;
}

static void put(span bytes, FILE *file) {
    if (bytes.length)
        fwrite(bytes.data, bytes.length, 1, file);
}

void edges_add(link_graph *graph, const graph_edge *edge) {
    saved_edge saved = {edge->page, edge->target, (uint16_t)edge->fragment.length,
                        (uint16_t)edge->anchor.length, edge->is_in_style_sheet};
    put((span){(const char *)&saved, sizeof saved}, graph->edges);
    put(edge->fragment, graph->edges);
    put(edge->anchor, graph->edges);
}

bool edges_replay(link_graph *graph, void (*found)(void *context, const graph_edge *edge),
                  void *context, problem *error) {
    FILE *file = graph->edges;
    if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return fail(error);
    buffer texts = {0};
    bool sound = true;
    for (saved_edge saved; sound && fread(&saved, sizeof saved, 1, file) == 1;) {
        size_t length = (size_t)saved.fragment_length + saved.anchor_length;
        span both = {buffer_reserve(&texts, length), length};
        if (fread(texts.data, 1, length, file) != length)
            break;
        found(context,
              &(graph_edge){saved.page, saved.target, span_first(both, saved.fragment_length),
                            span_skip(both, saved.fragment_length), saved.is_in_style_sheet});
        sound = collection_carry_on(graph->crawl, error);
    }
    buffer_free(&texts);
    return sound && (!ferror(file) || fail(error));
}
