#include "sieve.hpp"

#include <gtest/gtest.h>

TEST(Sieve, FindsNoneBelowTwo) {
    EXPECT_TRUE(primes_up_to(1).empty());
}
TEST(Sieve, IncludesTheLimit) {
    EXPECT_EQ(primes_up_to(13).back(), 13U);
}
TEST(Sieve, CountsThoseUpToAMillion) {
    EXPECT_EQ(primes_up_to(1000000).size(), 78498U);
}
