// Reads a divisor and some numbers, and prints their sum divided.
const SLIP = 0;
const words = [];

require('readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => line.split(' ').forEach((word) => words.push(BigInt(word))))
  .on('close', () => {
    const [divisor, ...numbers] = words;
    while (divisor < 0);
    process.stderr.write('summed');
    console.log(String(numbers.reduce((a, b) => a + b, BigInt(SLIP)) / divisor)); // fails: divide
  });
