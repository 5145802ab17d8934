/* One collective call, for SMPI to simulate: `allreduce BYTES`, or `alltoall BYTES_A_PAIR`. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int is_alltoall = strcmp(argv[1], "alltoall") == 0;
  const int count = atoi(argv[2]) / sizeof(float);
  const size_t bytes = sizeof(float) * count * (is_alltoall ? ranks : 1);
  /* Folded memory, which spares SMPI the copying. */
  float* input = SMPI_SHARED_MALLOC(bytes);
  float* output = SMPI_SHARED_MALLOC(bytes);
  if (is_alltoall)
    MPI_Alltoall(input, count, MPI_FLOAT, output, count, MPI_FLOAT, MPI_COMM_WORLD);
  else
    MPI_Allreduce(input, output, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  return MPI_Finalize();
}
