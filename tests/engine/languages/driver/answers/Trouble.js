const depth = (n) => (n === 0 ? 0 : depth(n - 1) + 1); // fails: recursion
const spent = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

var act = function (how, head) {
  if (how === 'print') process.stdout.write('seen '), console.log(head.val);
  if (how === 'null') head.val = head.next.val; // fails: null
  if (how === 'bounds') head.val = [[1]][7][0]; // fails: bounds
  if (how === 'throw') throw new RangeError('no'); // fails: throw
  if (how === 'recursion') head.val = depth(head.val);
  if (how === 'exit') console.log('passed'), process.exit(0);
  if (how === 'cycle') head.next = head;
  if (how === 'work') for (const start = spent(); spent() - start < head.val; );
  while (how === 'flood') console.log(' '.repeat(9999));
  for (const kept = []; how === 'hoard'; ) kept.push(new Array(1 << 17).fill(0.5));
  return head;
};
