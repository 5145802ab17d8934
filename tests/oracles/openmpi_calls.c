// Makes the collective calls that its arguments list, five words each: COLLECTIVE COUNT ROOT ELEMENT_BYTES MODE.
// MODE is `apart`, `in-place`, or `uneven` for alltoall and the collectives with counts.
// Both libraries' oracles run it.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

// An observer that is linked in may define this, to learn which call is being made; -1 is none.
__attribute__((weak)) void entering_call(int number) { (void)number; }

// Rank i has (i + 2 j) % 3 times `count` elements for rank j.
static void uneven_alltoall(const void* in, void* out, int count, MPI_Datatype type, int rank, int ranks) {
  int sent[ranks], sent_at[ranks], received[ranks], received_at[ranks];
  for (int other = 0; other < ranks; ++other) {
    sent[other] = (rank + 2 * other) % 3 * count;
    received[other] = (other + 2 * rank) % 3 * count;
    sent_at[other] = received_at[other] = 2 * other * count;
  }
  MPI_Alltoallv(in, sent, sent_at, type, out, received, received_at, type, MPI_COMM_WORLD);
}

// In each whole three of ranks the blocks have 0, 1 and 2 times `count` elements, so that is their mean.
static void call_with_counts(const char* name, void* in, void* out, int count, MPI_Datatype type, int root, int rank,
                             int ranks) {
  int counts[ranks], at[ranks];
  for (int other = 0; other < ranks; ++other) {
    counts[other] = other < ranks / 3 * 3 ? other % 3 * count : count;
    at[other] = other == 0 ? 0 : at[other - 1] + counts[other - 1];
  }
  if (!strcmp(name, "allgatherv"))
    MPI_Allgatherv(in, counts[rank], type, out, counts, at, type, MPI_COMM_WORLD);
  else if (!strcmp(name, "gatherv"))
    MPI_Gatherv(in, counts[rank], type, out, counts, at, type, root, MPI_COMM_WORLD);
  else
    MPI_Scatterv(in, counts, at, type, out, counts[rank], type, root, MPI_COMM_WORLD);
}

static void call(char** words, int rank, int ranks) {
  const char* name = words[0];
  const int count = atoi(words[1]), root = atoi(words[2]), element = atoi(words[3]);
  const MPI_Datatype type = element == 1 ? MPI_INT8_T : element == 4 ? MPI_FLOAT : MPI_DOUBLE;
  const MPI_Comm all = MPI_COMM_WORLD;
  char* memory = calloc(4 * (size_t)ranks * count + 1, element);
  void* out = memory + 2 * (size_t)ranks * count * element;
  const void* in = strcmp(words[4], "in-place") ? memory : MPI_IN_PLACE;

  if (!strcmp(words[4], "uneven") && strstr(name, "alltoall"))
    uneven_alltoall(in, out, count, type, rank, ranks);
  else if (!strcmp(words[4], "uneven"))
    call_with_counts(name, memory, out, count, type, root, rank, ranks);
  else if (!strcmp(name, "reduce"))
    MPI_Reduce(rank == root ? in : memory, out, count, type, MPI_SUM, root, all);
  else if (!strcmp(name, "allreduce"))
    MPI_Allreduce(in, out, count, type, MPI_SUM, all);
  else if (!strcmp(name, "broadcast"))
    MPI_Bcast(out, count, type, root, all);
  else if (!strcmp(name, "allgather"))
    MPI_Allgather(in, count, type, out, count, type, all);
  else if (!strcmp(name, "reduce-scatter"))
    MPI_Reduce_scatter_block(in, out, count, type, MPI_SUM, all);
  else if (!strcmp(name, "alltoall"))
    MPI_Alltoall(in, count, type, out, count, type, all);
  else if (!strcmp(name, "gather"))
    MPI_Gather(memory, count, type, out, count, type, root, all);
  else if (!strcmp(name, "scatter"))
    MPI_Scatter(memory, count, type, out, count, type, root, all);
  else if (!strcmp(name, "scan"))
    MPI_Scan(in, out, count, type, MPI_SUM, all);
  else if (!strcmp(name, "exscan"))
    MPI_Exscan(in, out, count, type, MPI_SUM, all);
  else if (!strcmp(name, "barrier"))
    MPI_Barrier(all);
  else if (!strcmp(name, "reduce-scatter-v")) {
    int counts[ranks];
    for (int other = 0; other < ranks; ++other) counts[other] = count;
    MPI_Reduce_scatter(in, out, counts, type, MPI_SUM, all);
  } else
    MPI_Abort(all, 2);
  free(memory);
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int number = 0; 5 * number + 5 < argc; ++number) {
    entering_call(number);
    call(argv + 1 + 5 * number, rank, ranks);
  }
  entering_call(-1);
  return MPI_Finalize();
}
