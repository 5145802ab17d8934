// Makes the collective calls that a file lists, checks what each delivers, and notes what each sends.
//
// A line of the file is RANKS COLLECTIVE COUNT ROOT MODE, for a call among the first RANKS ranks on 4-byte elements.
// MODE holds any of these letters, or is `-`:
//   i  in place                          n  an operation that does not commute
//   z  0 and null for ignored arguments  t  odd ranks describe their data as one element of a derived type
//   g  elements with gaps between them: on odd ranks, or in a reduction on all
// Each rank writes out.RANK, with lines "CALL sent DESTINATION BYTES MESSAGES" and "CALL wrong".
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sent_counts.h"

typedef struct {
  char name[32], mode[8];
  int ranks, count, root, rank;
  MPI_Comm comm;
  uint32_t *in, *out;
} Call;

// Arguments that describe one block.
typedef struct {
  void* data;
  int count;
  MPI_Datatype type;
} Buffer;

static MPI_Op composition, own_sum;
static MPI_Datatype gapped;
static size_t stride;  // between the elements of this call

static int is(const Call* call, const char* name) { return strcmp(call->name, name) == 0; }
static int has(const Call* call, char letter) { return strchr(call->mode, letter) != NULL; }

// Element `index` of a rank's input. The high half is odd, so that products of them never vanish.
static uint32_t input(int rank, size_t index) { return ((rank + 1) * 2654435761U + index * 40503U) | 0x10000U; }

// An element is the map x -> high * x + low, modulo 2^16.
static uint32_t compose(uint32_t f, uint32_t g) {
  return (f >> 16) * (g >> 16) << 16 | (((f >> 16) * (g & 0xffff) + f) & 0xffff);
}

static void compose_all(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (size_t i = 0; i < *count * stride; i += stride)
    ((uint32_t*)right)[i] = compose(((uint32_t*)left)[i], ((uint32_t*)right)[i]);
}

// MPI's own operations take no derived type.
static void add_all(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (size_t i = 0; i < *count * stride; i += stride) ((uint32_t*)right)[i] += ((uint32_t*)left)[i];
}

// Whether the output is the inputs of the first `ranks` ranks, from element `first`, reduced in rank order.
static int holds_reduction(const Call* call, int ranks, size_t first) {
  for (size_t i = 0; i < (size_t)call->count && ranks > 0; ++i) {
    uint32_t total = input(0, first + i);
    for (int rank = 1; rank < ranks; ++rank)
      total = has(call, 'n') ? compose(total, input(rank, first + i)) : total + input(rank, first + i);
    if (call->out[i * stride] != total) return 0;
  }
  return 1;
}

// Whether block `to` of the output is block `from` of a rank's input.
static int holds_block(const Call* call, size_t to, int rank, size_t from) {
  for (size_t i = 0; i < (size_t)call->count; ++i)
    if (call->out[(to * call->count + i) * stride] != input(rank, from * call->count + i)) return 0;
  return 1;
}

static int holds_all_blocks(const Call* call, size_t from) {
  for (int rank = 0; rank < call->ranks; ++rank)
    if (!holds_block(call, rank, rank, from)) return 0;
  return 1;
}

static int reduction(const Call* call) {
  const int count = call->count, rank = call->rank, is_root = rank == call->root;
  const int in_place = has(call, 'i') && (is_root || !is(call, "reduce"));
  const void* in = in_place ? MPI_IN_PLACE : call->in;
  MPI_Op op = has(call, 'n') ? composition : stride > 1 ? own_sum : MPI_SUM;
  MPI_Datatype type = stride > 1 ? gapped : MPI_UINT32_T;
  if (in_place)
    memcpy(call->out, call->in, sizeof(uint32_t) * (strstr(call->name, "scatter") ? call->ranks : 1) * count * stride);
  if (is(call, "reduce")) {
    MPI_Reduce(in, is_root || !has(call, 'z') ? call->out : NULL, count, type, op, call->root, call->comm);
    return !is_root || holds_reduction(call, call->ranks, 0);
  }
  if (is(call, "scan") || is(call, "exscan")) {
    (is(call, "scan") ? MPI_Scan : MPI_Exscan)(in, call->out, count, type, op, call->comm);
    return holds_reduction(call, rank + is(call, "scan"), 0);
  }
  int counts[most_ranks];
  for (int other = 0; other < call->ranks; ++other) counts[other] = count;
  MPI_Request request;
  if (is(call, "allreduce")) MPI_Allreduce(in, call->out, count, type, op, call->comm);
  if (is(call, "reduce-scatter")) MPI_Reduce_scatter_block(in, call->out, count, type, op, call->comm);
  if (is(call, "reduce-scatterv")) MPI_Reduce_scatter(in, call->out, counts, type, op, call->comm);
  if (is(call, "iallreduce")) {
    MPI_Iallreduce(in, call->out, count, type, op, call->comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  return holds_reduction(call, call->ranks, strstr(call->name, "scatter") ? (size_t)rank * count : 0);
}

static Buffer ignored(const Call* call, Buffer buffer, void* data) {
  return has(call, 'z') ? (Buffer){data, 0, MPI_DATATYPE_NULL} : (Buffer){data, buffer.count, buffer.type};
}

static int movement(const Call* call, Buffer in, Buffer out) {
  const int rank = call->rank, root = call->root, is_v = call->name[strlen(call->name) - 1] == 'v';
  const size_t block = sizeof(uint32_t) * call->count * stride;
  MPI_Comm comm = call->comm;
  int n[most_ranks], at[most_ranks];
  for (int other = 0; other < call->ranks; ++other) n[other] = out.count, at[other] = other * out.count;
  if (is(call, "broadcast")) {
    if (rank == root) memcpy(call->out, call->in, block);
    MPI_Bcast(out.data, out.count, out.type, root, comm);
    return holds_block(call, 0, root, 0);
  }
  if (strstr(call->name, "scatter")) {
    const int in_place = has(call, 'i') && rank == root;
    if (rank != root) in = ignored(call, in, NULL);
    if (in_place) out = ignored(call, out, MPI_IN_PLACE);
    is_v ? MPI_Scatterv(in.data, n, at, in.type, out.data, out.count, out.type, root, comm)
         : MPI_Scatter(in.data, in.count, in.type, out.data, out.count, out.type, root, comm);
    return in_place || holds_block(call, 0, root, rank);
  }
  if (strstr(call->name, "alltoall")) {
    if (has(call, 'i')) memcpy(call->out, call->in, block * call->ranks), in = ignored(call, in, MPI_IN_PLACE);
    is_v ? MPI_Alltoallv(in.data, n, at, in.type, out.data, n, at, out.type, comm)
         : MPI_Alltoall(in.data, in.count, in.type, out.data, out.count, out.type, comm);
    return holds_all_blocks(call, rank);
  }
  const int to_all = strstr(call->name, "allgather") != NULL, receives = to_all || rank == root;
  if (has(call, 'i') && receives)
    memcpy(call->out + rank * stride * call->count, call->in, block), in = ignored(call, in, MPI_IN_PLACE);
  if (!receives) out = ignored(call, out, NULL);
  if (to_all)
    is_v ? MPI_Allgatherv(in.data, in.count, in.type, out.data, n, at, out.type, comm)
         : MPI_Allgather(in.data, in.count, in.type, out.data, out.count, out.type, comm);
  else
    is_v ? MPI_Gatherv(in.data, in.count, in.type, out.data, n, at, out.type, root, comm)
         : MPI_Gather(in.data, in.count, in.type, out.data, out.count, out.type, root, comm);
  return !receives || holds_all_blocks(call, 0);
}

// All ranks run on one machine, and so read one clock.
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// The root comes late, and nobody may leave before it has come.
static int late_barrier(const Call* call) {
  if (call->rank == call->root) nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
  double entered = now();
  MPI_Barrier(call->comm);
  const double left = now();
  if (call->rank != call->root) MPI_Recv(&entered, 1, MPI_DOUBLE, call->root, 0, call->comm, MPI_STATUS_IGNORE);
  for (int other = 0; other < call->ranks && call->rank == call->root; ++other)
    if (other != call->root) MPI_Send(&entered, 1, MPI_DOUBLE, other, 0, call->comm);
  return left >= entered;
}

static int is_right(Call* call) {
  const int is_vector =
      is(call, "broadcast") || strstr(call->name, "scan") || (strstr(call->name, "reduce") && !strchr(call->name, '-'));
  const size_t length = (size_t)(is_vector ? 1 : call->ranks) * call->count;
  const int reduces = strstr(call->name, "reduce") || strstr(call->name, "scan");
  stride = has(call, 'g') && (reduces || call->rank % 2) ? 2 : 1;
  uint32_t* memory = calloc(2 * length * stride + 2, sizeof *memory);
  call->in = memory;
  call->out = memory + length * stride + 1;
  for (size_t i = 0; i < length; ++i) call->in[i * stride] = input(call->rank, i);
  MPI_Datatype whole;
  MPI_Type_contiguous(call->count, MPI_UINT32_T, &whole);
  MPI_Type_commit(&whole);
  const int is_whole = has(call, 't') && call->rank % 2;
  const Buffer in = {call->in, is_whole ? 1 : call->count, is_whole ? whole : stride > 1 ? gapped : MPI_UINT32_T};
  const int right = is(call, "barrier") ? late_barrier(call)
                    : reduces           ? reduction(call)
                                        : movement(call, in, (Buffer){call->out, in.count, in.type});
  MPI_Type_free(&whole);
  free(memory);
  return right;
}

// Ranks that sit some calls out wait here, where they take little time from the others.
static void meet(void) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

int main(int argc, char** argv) {
  Call call;
  int world;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &call.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world);
  MPI_Op_create(compose_all, 0, &composition);
  MPI_Op_create(add_all, 1, &own_sum);
  MPI_Type_create_resized(MPI_UINT32_T, 0, 2 * sizeof(uint32_t), &gapped);
  MPI_Type_commit(&gapped);
  MPI_Comm first[most_ranks + 1];
  for (int ranks = 1; ranks <= world; ++ranks)
    MPI_Comm_split(MPI_COMM_WORLD, call.rank < ranks ? 0 : MPI_UNDEFINED, call.rank, &first[ranks]);
  start_counting(call.rank, world);

  char name[32];
  snprintf(name, sizeof name, "out.%d", call.rank);
  FILE *calls = fopen(argv[1], "r"), *log = fopen(name, "w");
  for (int number = 0, ranks = 0;
       fscanf(calls, "%d %31s %d %d %7s", &call.ranks, call.name, &call.count, &call.root, call.mode) == 5; ++number) {
    if (call.ranks != ranks) meet();
    ranks = call.ranks;
    if (call.rank >= ranks) continue;
    call.comm = first[call.ranks];
    sent = (Sent){0};
    if (!is_right(&call)) fprintf(log, "%d wrong\n", number);
    for (int to = 0; to < world; ++to)
      if (to != call.rank && sent.messages[to] > 0)
        fprintf(log, "%d sent %d %zu %zu\n", number, to, sent.bytes[to], sent.messages[to]);
    fflush(log);
  }
  meet();
  fclose(calls);
  fclose(log);
  return MPI_Finalize();
}
