// Solves a linear system with ScaLAPACK and transforms a wave with FFTW, on all ranks. Fails if an answer is wrong.
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>

void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
int numroc_(const int* n, const int* block, const int* rank, const int* first, const int* ranks);
void pdgesv_(const int* n, const int* sides, double* a, const int* ia, const int* ja, const int* a_layout, int* pivots,
             double* b, const int* ib, const int* jb, const int* b_layout, int* info);

enum { size = 32 };

// Rows are dealt out one by one. The solution is 0, 1, 2...
static double error_of_scalapack(int rank, int ranks) {
    const int n = size, zero = 0, one = 1, rows = numroc_(&n, &one, &rank, &zero, &ranks);
    int context, info, pivots[size + 1];
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row", ranks, 1);
    double a[size * size], b[size] = {0};
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < size; ++column) {
            const int distance = row * ranks + rank - column;
            a[column * rows + row] = distance == 0 ? size : 1.0 / distance;
            b[row] += a[column * rows + row] * column;
        }
    }
    const int a_layout[] = {1, context, n, n, 1, 1, 0, 0, rows}, b_layout[] = {1, context, n, 1, 1, 1, 0, 0, rows};
    pdgesv_(&n, &one, a, &one, &one, a_layout, pivots, b, &one, &one, b_layout, &info);
    Cblacs_gridexit(context);
    double error = info != 0;
    for (int row = 0; row < rows; ++row) error += fabs(b[row] - (row * ranks + rank));
    return error;
}

// A plane wave has one peak.
static double error_of_fftw(void) {
    const int down = 20, across = 3;
    ptrdiff_t rows, first;
    fftw_complex* data = fftw_alloc_complex(fftw_mpi_local_size_2d(size, size, MPI_COMM_WORLD, &rows, &first));
    fftw_plan plan = fftw_mpi_plan_dft_2d(size, size, data, data, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
    for (ptrdiff_t at = 0; at < rows * size; ++at) {
        const double phase = 2 * M_PI * (down * (first + at / size) + across * (at % size)) / size;
        data[at][0] = cos(phase);
        data[at][1] = sin(phase);
    }
    fftw_execute(plan);
    double error = 0;
    for (ptrdiff_t at = 0; at < rows * size; ++at)
        error += hypot(data[at][0] - (first * size + at == down * size + across ? size * size : 0), data[at][1]);
    return error;
}

int main(int argc, char** argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    fftw_mpi_init();
    const double scalapack = error_of_scalapack(rank, ranks), fftw = error_of_fftw();
    printf("rank %d of %d: ScaLAPACK is off by %g, and FFTW by %g\n", rank, ranks, scalapack, fftw);
    MPI_Finalize();
    return scalapack < 1e-9 && fftw < 1e-9 ? 0 : 1;
}
