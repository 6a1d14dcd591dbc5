#pragma once

#include <vector>

inline std::vector<unsigned long> primes_up_to(unsigned long limit) {
    std::vector<bool> is_composite(limit + 1);
    std::vector<unsigned long> primes;
    for (unsigned long number = 2; number <= limit; ++number) {
        if (is_composite[number]) continue;
        primes.push_back(number);
        for (unsigned long multiple = number * number; multiple <= limit; multiple += number)
            is_composite[multiple] = true;
    }
    return primes;
}
