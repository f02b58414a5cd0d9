/* What LeetCode gives a C answer, and the conversions that the generated call uses. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "wire.h"

/* One word each, so that an answer's `#define int long long` or its own `bool` leaves the call alone. */
typedef int rl_int;
typedef long long rl_long;
typedef double rl_double;
typedef _Bool rl_bool;
typedef char rl_char;
typedef char *rl_string;
typedef struct ListNode *rl_ListNode;
typedef struct TreeNode *rl_TreeNode;

typedef enum { RL_INT, RL_LONG, RL_DOUBLE, RL_BOOL, RL_CHAR, RL_STRING, RL_LISTNODE, RL_TREENODE } rl_element;

/* An array's length and, for an array of arrays, each row's. */
typedef struct {
    int size;
    int *columns;
} rl_sizes;

extern rl_layout rl_list_layout, rl_tree_layout;

/* `place` is the address of a variable that holds `depth` levels of arrays of `element`. */
void rl_get(void *place, rl_sizes *sizes, const rl_value *value, rl_element element, int depth);
void rl_put(const void *place, const rl_sizes *sizes, rl_element element, int depth);
void *rl_zeroed(size_t bytes);
