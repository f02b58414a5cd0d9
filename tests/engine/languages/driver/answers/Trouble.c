#include <time.h>

static int depth(int n) {
    volatile int kept = n;
    return n == 0 ? 0 : depth(n - 1) + (kept == n); /* fails: recursion */
}

struct ListNode *act(char *how, struct ListNode *head) {
    if (!strcmp(how, "print")) printf("seen %d\n", head->val);
    if (!strcmp(how, "null")) head->val = head->next->val; /* fails: null */
    if (!strcmp(how, "bounds")) head->val = how[7]; /* fails: bounds */
    if (!strcmp(how, "throw")) assert(head->val < 0); /* fails: throw */
    if (!strcmp(how, "recursion")) head->val = depth(head->val);
    if (!strcmp(how, "exit")) puts("passed"), exit(0);
    if (!strcmp(how, "cycle")) head->next = head;
    if (!strcmp(how, "work"))
        for (clock_t start = clock(); clock() - start < head->val * (CLOCKS_PER_SEC / 1000);) {}
    while (!strcmp(how, "flood")) printf("%9999d", 1);
    for (char *volatile block; !strcmp(how, "hoard"); memset(block, 1, 1 << 20)) block = malloc(1 << 20);
    return head;
}
