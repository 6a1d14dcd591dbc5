#include <stdio.h>

int main(void) {
    return puts("Hello, cluster") < 0;
}
