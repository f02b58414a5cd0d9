// Reads a divisor and some numbers, and prints their sum divided.
#include <iostream>
#define SLIP 0

long long count = SLIP;

int main() {
    long long divisor, n;
    std::cin >> divisor;
    while (divisor < 0) std::cout.flush();
    while (std::cin >> n) count += n;
    std::cerr << "summed";
    std::cout << count / divisor << '\n'; // fails: divide
}
