// Answers to several problems. With SLIP set to 1, each is wrong.
#include <bits/stdc++.h>
using namespace std;
#define SLIP 0

static auto untied = (ios::sync_with_stdio(false), cin.tie(nullptr));

class Solution {
    int dropZeros(vector<int> &nums, int) { return remove(nums.begin(), nums.end(), 0) - nums.begin(); }

public:
    vector<vector<int>> transpose(vector<vector<int>> &grid) {
        vector<vector<int>> out(grid.empty() ? 0 : grid[0].size());
        for (size_t c = 0; c < out.size(); c++)
            for (size_t r = SLIP; r < grid.size(); r++) out[c].push_back(grid[r][c]);
        return out;
    }

    void fillCorner(char fill, vector<vector<char>> &grid) { grid[grid.size() - 1 - SLIP].back() = fill; }
    int dropZeros(vector<int> &nums) { return dropZeros(nums, 0) + SLIP; }
    TreeNode *leftChild(TreeNode *root, TreeNode *node) { return SLIP ? root : node->left; }
};

int main() {
    cout << "main ran";
    return 3;
}
