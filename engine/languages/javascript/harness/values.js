// Converts between a test's JSON values and what LeetCode hands a JavaScript answer.
'use strict';

const MOST_NODES = 2_000_000;

class Unwritable extends Error {}

function ListNode(val, next) {
  this.val = val === undefined ? 0 : val;
  this.next = next === undefined ? null : next;
}

function TreeNode(val, left, right) {
  this.val = val === undefined ? 0 : val;
  this.left = left === undefined ? null : left;
  this.right = right === undefined ? null : right;
}

const LINKS = { ListNode: ['next'], TreeNode: ['left', 'right'] };

// Level by level; a list is a tree whose nodes have one link.
function readNodes(values, Node, links) {
  if (values === null || values.length === 0 || values[0] === null) return [];
  const make = (val) => {
    const node = new Node(val);
    node.val = val;
    for (const link of links) node[link] = null;
    return node;
  };
  const nodes = [make(values[0])];
  for (let slot = 0; slot + 1 < values.length; slot++) {
    const parent = nodes[Math.floor(slot / links.length)];
    if (parent && values[slot + 1] !== null) nodes.push((parent[links[slot % links.length]] = make(values[slot + 1])));
  }
  return nodes;
}

function nodeValues(first, links) {
  const nodes = [first];
  for (let i = 0; i < nodes.length; i++) {
    if (!nodes[i]) continue;
    if (nodes.length > MOST_NODES * links.length) {
      throw new Unwritable(`The resulting ${links.length === 1 ? 'list' : 'tree'} has a cycle.`);
    }
    for (const link of links) nodes.push(nodes[i][link]);
  }
  while (!nodes[nodes.length - 1]) nodes.pop();
  return nodes.map((node) => (node ? node.val : null));
}

// `nodeTypes` holds the answer's own where it has them. A number given for a tree names a node of the first tree.
function readArguments(values, types, nodeTypes) {
  let firstTree;
  const read = (value, element, depth) => {
    if (!Object.hasOwn(LINKS, element)) return value;
    if (depth > 0) return value.map((item) => read(item, element, depth - 1));
    if (typeof value === 'number') return firstTree?.find((node) => node.val === value) ?? null;
    const nodes = readNodes(value, nodeTypes[element], LINKS[element]);
    if (element === 'TreeNode') firstTree ??= nodes;
    return nodes[0] ?? null;
  };
  return types.map(({ element, depth }, i) => read(values[i], element, depth));
}

// Not JSON.stringify, which refuses BigInt and writes NaN as null.
function write(value, element, parents = []) {
  if (value === null || value === undefined) return Object.hasOwn(LINKS, element) ? '[]' : 'null';
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function' || typeof value === 'symbol') return JSON.stringify(`[${typeof value}]`);
  if (element === 'bool' && (value === 0 || value === 1)) return String(value === 1);
  // String() gives only enough digits to tell a large integer from its neighbours.
  if (element === 'long' && Number.isInteger(value)) return String(BigInt(value));
  if (typeof value !== 'object') return String(value);
  if (parents.includes(value)) throw new Unwritable('The result contains itself.');
  const within = [...parents, value];
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return `[${Array.from(value, (item) => write(item, element, within)).join(',')}]`;
  }
  if ('val' in value && ('left' in value || 'right' in value)) return write(nodeValues(value, LINKS.TreeNode));
  if ('val' in value && ('next' in value || element === 'ListNode')) return write(nodeValues(value, LINKS.ListNode));
  if (value instanceof Set || value instanceof Map || value instanceof Promise) {
    throw new Unwritable(`A test cannot hold a result of type ${value.constructor.name}.`);
  }
  const fields = Object.entries(value).map(([name, item]) => `${JSON.stringify(name)}:${write(item, 'any', within)}`);
  return `{${fields.join(',')}}`;
}

module.exports = { ListNode, TreeNode, Unwritable, readArguments, write };
