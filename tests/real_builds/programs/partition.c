// Cuts a line of vertices in two, with METIS or, on two processes, with ParMETIS. The best cut is one edge.
#ifdef PARALLEL
#include <parmetis.h>
#else
#include <metis.h>
#endif
#include <stdio.h>

enum { vertices = 200 };

int main(void) {
    int rank = 0, processes = 1;
#ifdef PARALLEL
    MPI_Init(NULL, NULL);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &processes);
#endif
    idx_t own = vertices / processes, starts[vertices + 1] = {0}, neighbours[2 * vertices], part[vertices];
    idx_t edges = 0, constraints = 1, parts = 2, cut = 0;
    for (idx_t index = 0; index < own; ++index) {
        const idx_t vertex = rank * own + index;
        if (vertex > 0) neighbours[edges++] = vertex - 1;
        if (vertex < vertices - 1) neighbours[edges++] = vertex + 1;
        starts[index + 1] = edges;
    }
#ifdef PARALLEL
    idx_t ranges[] = {0, own, vertices}, zero = 0, options[3] = {0};
    real_t shares[] = {0.5, 0.5}, imbalance = 1.05;
    ParMETIS_V3_PartKway(ranges, starts, neighbours, NULL, NULL, &zero, &zero, &constraints, &parts, shares, &imbalance,
                         options, &cut, part, &world);
    MPI_Finalize();
#else
    METIS_PartGraphRecursive(&own, &constraints, starts, neighbours, NULL, NULL, NULL, &parts, NULL, NULL, NULL, &cut,
                             part);
#endif
    printf("edges cut: %d\n", (int)cut);
    return cut != 1;
}
