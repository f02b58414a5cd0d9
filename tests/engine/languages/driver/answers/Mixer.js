// One method for each type. With SLIP set to 1, each gives a result that is slightly wrong.
const SLIP = 0;

var Mixer = function (seeds, name) {
  Object.assign(this, { seeds, name, sum: 0 });
};

Mixer.prototype.add = function (index) { return (this.sum += this.seeds[index]); };
Mixer.prototype.total = function () { return this.sum + this.seeds.length + this.name.length + SLIP; };
Mixer.prototype.flipInt = (n) => ~n ^ SLIP;
Mixer.prototype.flipLong = (n) => ~BigInt(n) ^ BigInt(SLIP);
Mixer.prototype.halve = (x) => x / 2 + SLIP;
Mixer.prototype.negate = (b) => b === (SLIP === 1);
Mixer.prototype.nextChar = (c) => String.fromCharCode(c.charCodeAt(0) + 1 + SLIP);
Mixer.prototype.twice = (s) => s + s + ' '.repeat(SLIP);
Mixer.prototype.ints = (items) => Int32Array.from(items).slice(1 - SLIP);

for (const name of 'longs doubles bools chars strings intList intRows charRows longLists stringLists'.split(' ')) {
  Mixer.prototype[name] = (items) => items.slice(1 - SLIP);
}
Mixer.prototype.lists = (heads) => heads.slice(1 - SLIP).map((head) => head && new ListNode(head.val, head.next));
Mixer.prototype.trees = (roots) => roots.slice(1 - SLIP).map((root) => root && { ...root, val: root.val });

Mixer.prototype.reverse = function (head) {
  let done = SLIP ? new ListNode() : null;
  for (; head; head = head.next) done = new ListNode(head.val, done);
  return done;
};

Mixer.prototype.mirror = function (root) {
  if (!root) return SLIP ? new TreeNode() : null;
  return new TreeNode(root.val, this.mirror(root.right), this.mirror(root.left));
};
