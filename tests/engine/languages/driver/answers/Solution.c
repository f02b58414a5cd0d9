/* Answers to several problems. With SLIP set to 1, each is wrong. */
#include <stdio.h>
#define SLIP 0

int **transpose(int **grid, int gridSize, int *gridColSize, int *returnSize, int **returnColumnSizes) {
    *returnSize = gridSize ? gridColSize[0] : 0;
    int **out = malloc(*returnSize * sizeof *out);
    *returnColumnSizes = malloc(*returnSize * sizeof(int));
    for (int c = 0; c < *returnSize; c++) {
        out[c] = malloc(gridSize * sizeof(int));
        (*returnColumnSizes)[c] = gridSize - SLIP;
        for (int r = 0; r < gridSize; r++) out[c][r] = grid[r][c];
    }
    return out;
}

void fillCorner(char fill, char **grid, int gridSize, int *gridColSize) {
    grid[gridSize - 1 - SLIP][gridColSize[gridSize - 1] - 1] = fill;
}

int dropZeros(int *nums, int numsSize) {
    int kept = 0;
    for (int i = 0; i < numsSize; i++)
        if (nums[i]) nums[kept++] = nums[i];
    return kept + SLIP;
}

struct TreeNode *leftChild(struct TreeNode *root, struct TreeNode *node) { return SLIP ? root : node->left; }

int main(void) {
    puts("main ran");
    return 3;
}
