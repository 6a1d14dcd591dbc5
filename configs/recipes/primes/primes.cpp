#include "sieve.hpp"

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
    const unsigned long limit = argc == 2 ? std::strtoul(argv[1], nullptr, 10) : 0;
    if (limit == 0 || limit > 1000000000) {
        std::fputs("usage: primes LIMIT, from 1 to 1000000000\n", stderr);
        return 2;
    }
    std::printf("primes up to %lu:", limit);
    for (const unsigned long prime : primes_up_to(limit)) std::printf(" %lu", prime);
    std::puts("");
}
