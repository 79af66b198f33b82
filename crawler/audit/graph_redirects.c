/* Where redirects end, and which of those ends nobody has asked for yet. */
#include "crawler/audit/graph_state.h"

#include "crawler/admission/rules.h"

const link_target *link_target_end(const link_target *target) {
    for (unsigned hops = target->hops; hops; hops--)
        target = target->redirect;
    return target;
}

static bool is_among(const link_target *wanted, const link_target *chain, unsigned count) {
    for (; count; count--, chain = chain->redirect)
        if (chain == wanted)
            return true;
    return false;
}

graph_node *graph_follow(graph_node *start) {
    link_target *first = &start->shown, *at = first, *before = NULL;
    first->hops = 0;
    first->loops = false;
    while (at->redirect && !node_of(at)->is_excluded && !first->loops) {
        before = at;
        at = at->redirect;
        first->hops++;
        first->loops = first->hops > MAX_HOPS || is_among(at, first, first->hops);
    }
    /* The crawl gave up here, on a chain that it had entered further back. */
    if (before && !node_of(at)->has_record && before->error &&
        strcmp(before->error, "redirect_loop") == 0)
        first->loops = true;
    return node_of(at);
}

static bool is_open(const graph_node *node, bool asks_again) {
    return !node->has_record && !node->is_excluded &&
           (node->own_verdict == LINK_UNVERIFIED || asks_again);
}

size_t link_graph_list_open(link_graph *graph, bool asks_again, open_link **out) {
    for (size_t i = 0; i < graph->count; i++) {
        graph_node *node = graph->nodes[i];
        bool is_entry = node->shown.is_seed || node->shown.sitemap;
        if (!node->is_linked && !(is_entry && node->own_verdict != LINK_UNVERIFIED))
            continue;
        graph_node *end = graph_follow(node);
        end->is_wanted |= !node->shown.loops;
        end->needs_ids |= node->needs_ids;
        end->is_requisite |= node->is_requisite;
    }
    size_t count = 0, capacity = 0;
    *out = NULL;
    for (size_t i = 0; i < graph->count; i++) {
        const graph_node *node = graph->nodes[i];
        if (!node->is_wanted || !is_open(node, asks_again))
            continue;
        *out = memory_grow(*out, &capacity, count + 1, sizeof **out);
        (*out)[count++] = (open_link){&node->shown, node->is_requisite, node->needs_ids};
    }
    return count;
}
