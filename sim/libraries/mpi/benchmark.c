// Times an MPI collective, and checks its results. Sizes count as in OSU's benchmarks, and the table has their layout.
// usage: benchmark LIBRARY RANKS COLLECTIVE TYPE FROM TO FACTOR
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { allreduce, reduce, reduce_scatter, broadcast, allgather, gather, scatter, alltoall };
static const char* const collectives[] = {"allreduce", "reduce",  "reduce-scatter", "broadcast", "allgather",
                                          "gather",    "scatter", "alltoall",       NULL};
enum { float32, float64, int32, int64 };
static const char* const types[] = {"float32", "float64", "int32", "int64", NULL};
static const char* const type_names[] = {"MPI_FLOAT", "MPI_DOUBLE", "MPI_INT", "MPI_LONG"};
enum { period = 251, fewest_calls = 5, most_calls = 1000 };
static const double seconds_per_size = 0.02;

static int me, ranks, collective, type;
static void *in, *out;
static long sums[period];

static void require(int holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "benchmark: %s\n", otherwise);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static int place_of(const char* name, const char* const* names) {
  int place = 0;
  while (names[place] && strcmp(name, names[place]) != 0) ++place;
  require(names[place] != NULL, "unknown collective or type");
  return place;
}

static void store(void* buffer, long i, long value) {
  if (type == float32) ((float*)buffer)[i] = (float)value;
  if (type == float64) ((double*)buffer)[i] = (double)value;
  if (type == int32) ((int32_t*)buffer)[i] = (int32_t)value;
  if (type == int64) ((int64_t*)buffer)[i] = value;
}

// Small whole numbers, so that their sums are exact in any order.
static long input_of(long rank, long i) { return (31 * rank + i) % period; }

static long expected(long i, long count) {
  switch (collective) {
    case reduce_scatter: return sums[(me * count + i) % period];
    case broadcast: return input_of(0, i);
    case allgather:
    case gather: return input_of(i / count, i % count);
    case scatter: return input_of(0, me * count + i);
    case alltoall: return input_of(i / count, me * count + i % count);
    default: return sums[i % period];
  }
}

static double timed_call(int count) {
  MPI_Datatype all[] = {MPI_FLOAT, MPI_DOUBLE, MPI_INT32_T, MPI_INT64_T}, t = all[type];
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Barrier(world);
  const double start = MPI_Wtime();
  if (collective == allreduce) MPI_Allreduce(in, out, count, t, MPI_SUM, world);
  if (collective == reduce) MPI_Reduce(in, out, count, t, MPI_SUM, 0, world);
  if (collective == reduce_scatter) MPI_Reduce_scatter_block(in, out, count, t, MPI_SUM, world);
  if (collective == broadcast) MPI_Bcast(me == 0 ? in : out, count, t, 0, world);
  if (collective == allgather) MPI_Allgather(in, count, t, out, count, t, world);
  if (collective == gather) MPI_Gather(in, count, t, out, count, t, 0, world);
  if (collective == scatter) MPI_Scatter(in, count, t, out, count, t, 0, world);
  if (collective == alltoall) MPI_Alltoall(in, count, t, out, count, t, world);
  return MPI_Wtime() - start;
}

static double mean_over_ranks(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return value / ranks;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

// The mean over the ranks of each one's median call.
static double time_of(int count, long width) {
  const int sends_blocks = collective == reduce_scatter || collective == scatter || collective == alltoall;
  const int gets_blocks = collective == allgather || collective == gather || collective == alltoall;
  const int gets_nothing = collective == reduce || collective == gather ? me != 0 : collective == broadcast && me == 0;
  const long inputs = (long)count * (sends_blocks ? ranks : 1), outputs = (long)count * (gets_blocks ? ranks : 1);
  in = malloc(inputs * width);
  out = malloc(outputs * width);
  require(in && out, "out of memory; measure smaller sizes");
  for (long i = 0; i < inputs; ++i) store(in, i, input_of(me, i));
  timed_call(count);

  static double times[most_calls];
  const double start = MPI_Wtime();
  timed_call(count);
  double wanted = seconds_per_size / (MPI_Wtime() - start);
  MPI_Allreduce(MPI_IN_PLACE, &wanted, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  const int calls = wanted < fewest_calls ? fewest_calls : wanted < most_calls ? (int)wanted : most_calls;
  for (long i = 0; i < outputs; ++i) store(out, i, -1);
  for (int call = 0; call < calls; ++call) times[call] = timed_call(count);
  for (long i = 0; i < outputs && !gets_nothing; ++i) {
    union {
      float f32;
      double f64;
      int32_t i32;
      int64_t i64;
    } right;
    store(&right, 0, expected(i, count));
    require(memcmp(&right, (char*)out + i * width, width) == 0, "the call gave wrong results");
  }
  free(in);
  free(out);
  qsort(times, calls, sizeof *times, ascending);
  return mean_over_ranks(times[calls / 2]);
}

static void print_heading(const char* library) {
  // Another library would ignore the variables that force an algorithm.
  static char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  require(strcmp(library, "openmpi") != 0 || strstr(version, "Open MPI"), "this mpicc is not Open MPI's");
  require(strcmp(library, "mpich") != 0 || strstr(version, "MPICH"), "this mpicc is not MPICH's");
  char own[MPI_MAX_PROCESSOR_NAME] = "";
  char(*hosts)[sizeof own] = calloc(ranks, sizeof own);
  require(hosts != NULL, "out of memory");
  MPI_Get_processor_name(own, &length);
  MPI_Gather(own, sizeof own, MPI_CHAR, hosts, sizeof own, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (me == 0) {
    printf("# collsim's benchmark, in the layout of an OSU MPI %s Latency Test\n", collectives[collective]);
    printf("# %.*s\n", (int)strcspn(version, ",\n"), version);
    for (int rank = 0; rank < ranks; ++rank)
      if (rank == 0 || strcmp(hosts[rank], hosts[rank - 1]) != 0) printf("# Host: %s\n", hosts[rank]);
    printf("# Datatype: %s\n# Size Avg Latency(us)\n", type_names[type]);
  }
  free(hosts);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(argc == 8, "it takes LIBRARY RANKS COLLECTIVE TYPE FROM TO FACTOR");
  require(ranks == strtol(argv[2], NULL, 10), "ranks are missing; is the launcher that of mpicc's library?");
  collective = place_of(argv[3], collectives);
  type = place_of(argv[4], types);
  for (int i = 0; i < period; ++i)
    for (int rank = 0; rank < ranks; ++rank) sums[i] += input_of(rank, i);
  print_heading(argv[1]);
  const long width = type == float32 || type == int32 ? 4 : 8, parts = collective == reduce_scatter ? ranks : 1;
  for (long size = strtol(argv[5], NULL, 10); size <= strtol(argv[6], NULL, 10); size *= strtol(argv[7], NULL, 10)) {
    const double time = time_of((int)(size / width / parts), width);
    if (me == 0) printf("%-12ld %14.3f\n", size, 1e6 * time);
  }
  return MPI_Finalize();
}
