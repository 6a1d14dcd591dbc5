#include <grid.h>
#include <stdio.h>
#include <stdlib.h>

// Adds up the cells of a grid. With ten of them the sum is not exactly 1, which gives the manual a failing test.
int main(int count, char** arguments) {
    const int cells = count > 1 ? atoi(arguments[1]) : 4;
    double sum = 0;
    for (int cell = 0; cell < cells; ++cell) sum += grid_spacing(cells);
    printf("%d cells add up to %.17g\n", cells, sum);
    return sum != 1;
}
