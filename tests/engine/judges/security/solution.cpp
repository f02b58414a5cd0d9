class Solution {
public:
    int sum(vector<int>& nums) {
        int total = 0;
        for (int i = 0; i <= nums.size(); i++) total += nums[i];  // CWE-119
        for (int i = 0; i < nums.size(); i++) total += nums[i];
        for (int i = 0; i <= nums.size(); i++) total += i < nums.size() ? nums[i] : 0;
        return total;
    }
    int fill(int n) {
        int seen[n];
        seen[n] = 1;  // CWE-787
        seen[n - 1] = 1;
        return seen[0];
    }
    int drop(ListNode* node) {
        delete node;
        return node->val;  // CWE-416
    }
    int skip(ListNode* node) {
        ListNode* next = node->next;
        delete node;
        node = next;
        return node->val;
    }
    bool odd(TreeNode* root) {
        if (root != nullptr && root->val == 0) return false;
        return root == nullptr && root->val % 2;  // CWE-476
    }
    long long area(int width, int height) {
        long long right = (long long)width * height;
        long long alsoRight = 1LL * width * height;
        long long wrong = width * height;  // CWE-190
        long long square = right * right;
        return square + alsoRight + wrong;
    }
};
