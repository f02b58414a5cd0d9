/* Structures of nodes, to and from rows. It is part of wire.c, which includes it. */
#include <search.h>

typedef struct met {
    void *node;
    long origin, place;
    struct met *following;
} entry;

/* Every node that the test has met, by its address; and the end of the queue of those to write. */
static void *entries;
static entry **queue_end;
static long queued;

static int by_address(const void *first, const void *second) {
    size_t a = (size_t)((const entry *)first)->node, b = (size_t)((const entry *)second)->node;
    return (a > b) - (a < b);
}

static entry *entry_of(void *node) {
    entry *fresh = malloc(sizeof *fresh);
    *fresh = (entry){node, -1, -1, NULL};
    entry *found = *(entry **)tsearch(fresh, &entries, by_address);
    if (found != fresh) free(fresh);
    return found;
}

void *rl_linked(const rl_value *rows, void *(*make)(int val), void (*link)(void *node, void **targets, int count)) {
    tdestroy(entries, free);
    entries = NULL;
    size_t count = rl_count(rows);
    void **nodes = calloc(count + 1, sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = make((int)rl_at(rl_at(rows, i), 0)->integer);
        entry_of(nodes[i])->origin = (long)i;
    }
    for (size_t i = 0; i < count; i++) {
        const rl_value *row = rl_at(rows, i);
        size_t links = rl_count(row) - 1;
        void **targets = malloc(links * sizeof *targets); /* never freed: a C node keeps it */
        for (size_t k = 0; k < links; k++) {
            long long target = rl_at(row, k + 1)->integer;
            targets[k] = target < 0 ? NULL : nodes[target];
        }
        link(nodes[i], targets, (int)links);
    }
    void *first = nodes[0];
    free(nodes);
    return first;
}

static long place_of(void *node) {
    if (!node) return -1;
    entry *found = entry_of(node);
    if (found->place < 0) {
        found->place = queued++;
        *queue_end = found;
        queue_end = &found->following;
    }
    return found->place;
}

void rl_put_link(void *node) { rl_put_integer(place_of(node)); }

void rl_put_linked(void *first, void (*describe)(void *node)) {
    static entry *queue;
    queue = NULL, queue_end = &queue, queued = 0;
    place_of(first);
    rl_open();
    for (entry *next = queue; next; next = next->following) {
        rl_open();
        rl_put_integer(next->origin);
        describe(next->node);
        rl_close();
    }
    rl_close();
}
