class Solution {
    int depth(int n) {
        volatile int kept = n;
        return n == 0 ? 0 : depth(n - 1) + (kept == n); // fails: recursion
    }

public:
    ListNode *act(string how, ListNode *head) {
        if (how == "print") ios::sync_with_stdio(false), cout << "seen " << head->val << "\n";
        if (how == "null") head->val = head->next->val; // fails: null
        if (how == "bounds") head->val = vector<int>(2)[head->val + 1]; // fails: bounds
        if (how == "throw") head->val = stoi(how); // fails: throw
        if (how == "recursion") head->val = depth(head->val);
        if (how == "exit") puts("passed"), exit(0);
        if (how == "cycle") head->next = head;
        if (how == "work")
            for (clock_t start = clock(); clock() - start < head->val * (CLOCKS_PER_SEC / 1000);) {}
        while (how == "flood") printf("%9999d", 1);
        for (list<string> kept; how == "hoard";) kept.emplace_back(1 << 20, 'x');
        return head;
    }
};
