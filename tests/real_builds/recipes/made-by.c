#include <stdio.h>

int main(void) {
    volatile unsigned __int128 large = (unsigned __int128)126 << 80, divisor = (unsigned __int128)3 << 80;
    printf("GCC %s says %d\n", __VERSION__, (int)(large / divisor));
    return 0;
}
