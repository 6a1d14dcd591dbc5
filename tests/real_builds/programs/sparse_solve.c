// Solves a tridiagonal system with MUMPS, once with each of its orderings. The solution is all ones.
#include <dmumps_c.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { size = 500, pord = 4, scotch = 3, metis = 5, comm_world = -987654, start = -1, end = -2, all_phases = 6 };

static int solves(int ordering, int rank) {
    static int rows[2 * size], columns[2 * size];
    static double values[2 * size], right[size];
    int count = 0;
    for (int row = 1; row <= size; ++row) {
        for (int column = row; column <= row + 1 && column <= size; ++column, ++count) {
            rows[count] = row;
            columns[count] = column;
            values[count] = row == column ? 4 : -1;
        }
        right[row - 1] = row == 1 || row == size ? 3 : 2;
    }
    DMUMPS_STRUC_C solver = {.job = start, .par = 1, .sym = 1, .comm_fortran = comm_world};
    dmumps_c(&solver);
    solver.n = size;
    solver.nnz = count;
    solver.irn = rows;
    solver.jcn = columns;
    solver.a = values;
    solver.rhs = right;
    solver.icntl[2] = 0;  // no statistics
    solver.icntl[6] = ordering;
    solver.job = all_phases;
    dmumps_c(&solver);
    // It falls back to another ordering if it was built without this one.
    int is_right = solver.infog[0] == 0 && solver.infog[6] == ordering;
    for (int row = 0; rank == 0 && row < size; ++row) is_right = is_right && fabs(right[row] - 1) < 1e-10;
    printf("ordering %d: %s\n", ordering, is_right ? "solved" : "wrong");
    solver.job = end;
    dmumps_c(&solver);
    return is_right;
}

int main(int argc, char** argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int solved = solves(pord, rank) + solves(scotch, rank) + solves(metis, rank);
    MPI_Finalize();
    return solved != 3;
}
