// The queues that LeetCode provides, with the interface of the datastructures-js packages.
// Their priority queues changed at version 6, and answers use both forms. The constructor's argument tells which:
// with none or with options, Min- and MaxPriorityQueue give {priority, element}; with a function, the element itself.
'use strict';

class Queue {
  #items;
  #head = 0;

  constructor(items = []) { this.#items = items; }
  static fromArray(items) { return new Queue(items); }
  enqueue(item) { this.#items.push(item); return this; }
  push(item) { return this.enqueue(item); }
  pop() { return this.dequeue(); }
  front() { return this.isEmpty() ? null : this.#items[this.#head]; }
  back() { return this.isEmpty() ? null : this.#items[this.#items.length - 1]; }
  size() { return this.#items.length - this.#head; }
  isEmpty() { return this.size() === 0; }
  toArray() { return this.#items.slice(this.#head); }
  clone() { return new Queue(this.toArray()); }
  clear() { [this.#items, this.#head] = [[], 0]; }

  dequeue() {
    if (this.isEmpty()) return null;
    const item = this.#items[this.#head++];
    if (2 * this.#head >= this.#items.length) [this.#items, this.#head] = [this.toArray(), 0];
    return item;
  }
}

class PriorityQueue {
  #heap = [];
  #compare;

  constructor(order, items = []) {
    this.#compare = typeof order === 'function' ? order : order?.compare;
    if (typeof this.#compare !== 'function') throw new TypeError('PriorityQueue needs a compare function');
    for (const item of items) this.enqueue(item);
  }

  static fromArray(items, order) {
    const queue = new this(order ?? ((item) => item));
    for (const item of items) queue.enqueue(item);
    return queue;
  }

  push(...item) { return this.enqueue(...item); }
  pop() { return this.dequeue(); }
  front() { return this.isEmpty() ? null : this.#heap[0]; }
  back() { return this.isEmpty() ? null : this.#heap.reduce((a, b) => (this.#compare(a, b) > 0 ? a : b)); }
  size() { return this.#heap.length; }
  isEmpty() { return this.#heap.length === 0; }
  toArray() { return [...this.#heap].sort(this.#compare); }
  clear() { this.#heap = []; }

  enqueue(item) {
    const heap = this.#heap;
    let at = heap.length;
    for (let up; at > 0 && this.#compare(heap[(up = (at - 1) >> 1)], item) > 0; at = up) heap[at] = heap[up];
    heap[at] = item;
    return this;
  }

  dequeue() {
    const heap = this.#heap;
    if (heap.length <= 1) return heap.length ? heap.pop() : null;
    const [first, last] = [heap[0], heap.pop()];
    let at = 0;
    for (let down; (down = 2 * at + 1) < heap.length; at = down) {
      if (down + 1 < heap.length && this.#compare(heap[down], heap[down + 1]) > 0) down++;
      if (!(this.#compare(last, heap[down]) > 0)) break;
      heap[at] = heap[down];
    }
    heap[at] = last;
    return first;
  }
}

const ordered = (sign) => class extends PriorityQueue {
  #entry;

  constructor(order) {
    const bare = typeof order === 'function' || order?.compare;
    const key = typeof order === 'function' ? order : (entry) => entry.priority;
    super(order?.compare ?? ((a, b) => (key(a) < key(b) ? -sign : key(a) > key(b) ? sign : 0)));
    const rank = order?.priority ?? ((element) => element);
    this.#entry = bare ? (element) => element : (element, priority = rank(element)) => ({ priority, element });
  }

  enqueue(element, priority) { return super.enqueue(this.#entry(element, priority)); }
};

module.exports = { Queue, PriorityQueue, MinPriorityQueue: ordered(1), MaxPriorityQueue: ordered(-1) };
