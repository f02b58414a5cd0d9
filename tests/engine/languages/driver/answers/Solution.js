// Answers to several problems. With SLIP set to 1, each is wrong.
const SLIP = 0;

var transpose = function (grid) {
  return (grid[0] ?? []).map((cell, c) => grid.slice(SLIP).map((row) => row[c]));
};

function fillCorner(fill, grid) {
  grid.at(-1 - SLIP)[grid[0].length - 1] = fill;
}

const dropZeros = (nums) => {
  nums.splice(0, nums.length, ...nums.filter(Boolean));
  return nums.length + SLIP;
};

class Solution {
  leftChild(root, node) { return SLIP ? root : node.left; }
}

if (require.main === module) {
  console.log('main ran');
  process.exit(3);
}
module.exports = { transpose };
