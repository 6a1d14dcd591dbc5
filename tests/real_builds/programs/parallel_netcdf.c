// Each process writes its rank into one variable of the netCDF-4 file ranks.nc.
#include <netcdf.h>
#include <netcdf_par.h>

int main(void) {
    int rank, processes, file, dimension, variable;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    const size_t index = rank;
    const int failed = nc_create_par("ranks.nc", NC_NETCDF4, MPI_COMM_WORLD, MPI_INFO_NULL, &file) ||
                       nc_def_dim(file, "process", processes, &dimension) ||
                       nc_def_var(file, "ranks", NC_INT, 1, &dimension, &variable) || nc_enddef(file) ||
                       nc_put_var1_int(file, variable, &index, &rank) || nc_close(file);
    MPI_Finalize();
    return failed;
}
