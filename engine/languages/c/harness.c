/* C's conventions: an array is a pointer and a size, and an array of arrays also has a size for each row.
   Arguments are allocated exactly, so reading past one is caught, and never freed, since the answer may free them. */
#include "harness.h"

rl_layout rl_list_layout, rl_tree_layout;

static size_t width(rl_element element, int depth) {
    static const size_t scalars[] = {sizeof(int), sizeof(long long), sizeof(double), sizeof(bool), sizeof(char)};
    return depth || element >= RL_STRING ? sizeof(void *) : scalars[element];
}

void *rl_zeroed(size_t bytes) { return calloc(1, bytes); }

static void get_element(void *place, const rl_value *value, rl_element element) {
    size_t length;
    switch (element) {
    case RL_INT: *(int *)place = (int)rl_integer(value, sizeof(int), 1); break;
    case RL_LONG: *(long long *)place = rl_integer(value, sizeof(long long), 1); break;
    case RL_DOUBLE: *(double *)place = rl_real(value); break;
    case RL_BOOL: *(bool *)place = rl_boolean(value); break;
    case RL_CHAR: *(char *)place = rl_character(value); break;
    case RL_LISTNODE: *(void **)place = rl_list(value, &rl_list_layout); break;
    case RL_TREENODE: *(void **)place = rl_tree(value, &rl_tree_layout); break;
    case RL_STRING: {
        const char *text = rl_text(value, &length);
        *(char **)place = memcpy(malloc(length + 1), text, length + 1);
    }
    }
}

void rl_get(void *place, rl_sizes *sizes, const rl_value *value, rl_element element, int depth) {
    if (!depth) return get_element(place, value, element);
    size_t count = rl_count(value), step = width(element, depth - 1);
    char *items = *(char **)place = malloc(count * step);
    *sizes = (rl_sizes){(int)count, depth > 1 ? malloc(count * sizeof(int)) : NULL};
    for (size_t i = 0; i < count; i++) {
        rl_sizes row;
        rl_get(items + i * step, &row, rl_at(value, i), element, depth - 1);
        if (depth > 1) sizes->columns[i] = row.size;
    }
}

static void put_element(const void *place, rl_element element) {
    switch (element) {
    case RL_INT: return rl_put_integer(*(const int *)place);
    case RL_LONG: return rl_put_integer(*(const long long *)place);
    case RL_DOUBLE: return rl_put_real(*(const double *)place);
    case RL_BOOL: return rl_put_boolean(*(const unsigned char *)place);
    case RL_CHAR: return rl_put_text(place, 1);
    case RL_LISTNODE: return rl_put_list(*(void *const *)place, &rl_list_layout);
    case RL_TREENODE: return rl_put_tree(*(void *const *)place, &rl_tree_layout);
    case RL_STRING: {
        const char *text = *(char *const *)place;
        return text ? rl_put_text(text, strlen(text)) : rl_put_null();
    }
    }
}

void rl_put(const void *place, const rl_sizes *sizes, rl_element element, int depth) {
    if (!depth) return put_element(place, element);
    const char *items = *(char *const *)place;
    if (sizes->size > 0 && !items) rl_fail("The resulting array is NULL, but its size is not 0.");
    if (sizes->size > 0 && depth > 1 && !sizes->columns) rl_fail("The result's column sizes were not set.");
    rl_open();
    for (int i = 0; i < sizes->size; i++) {
        rl_sizes row = {depth > 1 ? sizes->columns[i] : 0, NULL};
        rl_put(items + (size_t)i * width(element, depth - 1), &row, element, depth - 1);
    }
    rl_close();
}
