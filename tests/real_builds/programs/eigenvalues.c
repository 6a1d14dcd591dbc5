// ELPA finds the eigenvalues 1 to 8 of a diagonal matrix whose rows are spread over two ranks.
#include <elpa/elpa.h>
#include <math.h>
#include <mpi.h>

enum { size = 8, rows = size / 2 };

int main(int count, char** arguments) {
    int rank, error;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double matrix[size][rows] = {0}, values[size];
    for (int row = 0; row < rows; ++row) matrix[rank * rows + row][row] = size - rank * rows - row;

    elpa_init(20211125);
    elpa_t solver = elpa_allocate(&error);
    const char* names[] = {"na",          "nev",        "local_nrows", "local_ncols", "nblk", "mpi_comm_parent",
                           "process_row", "process_col"};
    const int settings[] = {size, size, rows, size, rows, MPI_Comm_c2f(MPI_COMM_WORLD), rank, 0};
    for (int i = 0; i < 8; ++i) elpa_set_integer(solver, names[i], settings[i], &error);
    if (elpa_setup(solver) != ELPA_OK) return 1;
    elpa_eigenvalues_double(solver, &matrix[0][0], values, &error);
    for (int i = 0; i < size; ++i) error |= fabs(values[i] - (i + 1)) > 1e-9;
    MPI_Finalize();
    return error != 0;
}
