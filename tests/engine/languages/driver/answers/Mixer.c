/* One method for each type. With SLIP set to 1, each gives a result that is slightly wrong. */
#define SLIP 0

typedef struct {
    int *seeds, count, total;
    char *name;
} Mixer;

Mixer *mixerCreate(int *seeds, int seedsSize, char *name) {
    Mixer *obj = malloc(sizeof *obj);
    *obj = (Mixer){seeds, seedsSize, 0, name};
    return obj;
}

void mixerAdd(Mixer *obj, int index) { obj->total += obj->seeds[index]; }
int mixerTotal(Mixer *obj) { return obj->total + obj->count + strlen(obj->name) + SLIP; }
int mixerFlipInt(Mixer *obj, int n) { return ~n ^ SLIP; }
long long mixerFlipLong(Mixer *obj, long long n) { return ~n ^ SLIP; }
double mixerHalve(Mixer *obj, double x) { return x / 2 + SLIP; }
bool mixerNegate(Mixer *obj, bool b) { return b == SLIP; }
char mixerNextChar(Mixer *obj, char c) { return c + 1 + SLIP; }

char *mixerTwice(Mixer *obj, char *s) {
    char *out = malloc(2 * strlen(s) + 2);
    sprintf(out, "%s%s%s", s, s, SLIP ? " " : "");
    return out;
}

/* All but the first; with a slip, all. */
#define REST(name, T) \
    T *name(Mixer *obj, T *items, int itemsSize, int *retSize) { \
        *retSize = itemsSize - 1 + SLIP; \
        return items + 1 - SLIP; \
    }
#define ROWS(name, T) \
    T **name(Mixer *obj, T **rows, int rowsSize, int *rowsColSize, int *retSize, int **retColSize) { \
        *retSize = rowsSize - 1 + SLIP; \
        *retColSize = rowsColSize + 1 - SLIP; \
        return rows + 1 - SLIP; \
    }

REST(mixerInts, int)
REST(mixerLongs, long long)
REST(mixerDoubles, double)
REST(mixerBools, bool)
REST(mixerChars, char)
REST(mixerStrings, char *)
REST(mixerIntList, int)
REST(mixerLists, struct ListNode *)
REST(mixerTrees, struct TreeNode *)
ROWS(mixerIntRows, int)
ROWS(mixerCharRows, char)
ROWS(mixerLongLists, long long)
ROWS(mixerStringLists, char *)

struct ListNode *mixerReverse(Mixer *obj, struct ListNode *head) {
    struct ListNode *done = SLIP ? calloc(1, sizeof *done) : NULL;
    for (struct ListNode *next; head; head = next) {
        next = head->next;
        head->next = done;
        done = head;
    }
    return done;
}

struct TreeNode *mixerMirror(Mixer *obj, struct TreeNode *root) {
    if (!root) return SLIP ? calloc(1, sizeof *root) : NULL;
    struct TreeNode *left = root->left;
    root->left = mixerMirror(obj, root->right);
    root->right = mixerMirror(obj, left);
    return root;
}

void mixerFree(Mixer *obj) {
    free(obj->seeds);
    free(obj);
}
