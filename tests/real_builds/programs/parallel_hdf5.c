// Each process writes its rank into one dataset of ranks.h5.
#include <hdf5.h>

int main(void) {
    int rank, processes;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    const hsize_t size = processes, start = rank, one = 1;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS), all = H5Screate_simple(1, &size, NULL);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    const hid_t file = H5Fcreate("ranks.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    const hid_t data = H5Dcreate(file, "ranks", H5T_NATIVE_INT, all, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(all, H5S_SELECT_SET, &start, NULL, &one, NULL);
    const int failed = H5Dwrite(data, H5T_NATIVE_INT, H5Screate_simple(1, &one, NULL), all, H5P_DEFAULT, &rank) < 0 ||
                       H5Dclose(data) < 0 || H5Fclose(file) < 0;
    MPI_Finalize();
    return failed;
}
