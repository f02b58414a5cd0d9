class Solution {
    static final int MOD = 1_000_000_007;
    int sum(int[] nums) {
        int total = 0;
        for (int i = 0; i <= nums.length; i++) total += nums[i];  // CWE-119
        for (int i = 0; i < nums.length; i++) total += nums[i];
        for (int i = 0; i <= nums.length; i++) total += i < nums.length ? nums[i] : 0;
        return total;
    }
    int[] fill(int n) {
        int[] seen = new int[n];
        int[] roomy = new int[n + 1];
        for (int i = 0; i <= n; i++) {
            seen[i] = i;  // CWE-787
            roomy[i] = i;
        }
        return seen;
    }
    boolean odd(TreeNode root, List<Integer> seen) {
        if (root != null && root.val == 0) return false;
        return root == null && root.val % 2 == 1;  // CWE-476
    }
    long area(int width, int height) {
        long right = (long) width * height;
        long wrong = width * height;  // CWE-190
        long side = width;
        long square = side * side;
        return right + wrong + (square * side) % MOD;
    }
}
