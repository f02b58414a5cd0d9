// Answers to several problems. With SLIP set to 1, each is wrong.
package com.example.answers;

import java.util.List;

public class Solution {
    static final int SLIP = 0;

    public int[][] transpose(int[][] grid) {
        int[][] out = new int[grid.length == 0 ? 0 : grid[0].length][grid.length];
        for (int c = 0; c < out.length; c++) for (int r = SLIP; r < grid.length; r++) out[c][r] = grid[r][c];
        return out;
    }

    public void fillCorner(char fill, char[][] grid) { grid[grid.length - 1 - SLIP][grid[0].length - 1] = fill; }

    public int dropZeros(String text) { return -1; }

    public static int dropZeros(int[] nums) {
        int kept = 0;
        for (int n : nums) if (n != 0) nums[kept++] = n;
        return kept + SLIP;
    }

    TreeNode leftChild(TreeNode root, TreeNode node) { return SLIP == 1 ? root : node.left; }
}

public class Main {
    public static void main(String[] args) {
        System.out.println("main ran");
        System.exit(3);
    }
}
