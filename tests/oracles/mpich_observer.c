// Linked with MPICH's static library and --wrap, this logs which algorithms a call enters and what they send, to
// out.RANK. Lines read "CALL chose NAME" and "CALL sent DESTINATION BYTES".
#include <mpi.h>
#include <stdio.h>

static FILE* log_file;
static int current = -1;

void entering_call(int number) {
  current = number;
  if (log_file) return;
  int rank;
  char name[32];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  snprintf(name, sizeof name, "out.%d", rank);
  log_file = fopen(name, "w");
}

static void note_choice(const char* name) {
  if (current >= 0) fprintf(log_file, "%d chose %s\n", current, name);
}

static void note_send(long count, long type, long destination) {
  int element;
  MPI_Type_size((MPI_Datatype)type, &element);
  if (current >= 0) fprintf(log_file, "%d sent %d %ld\n", current, (int)destination, count * element);
}

// Every wrapped function takes at most 13 integers and pointers, so one signature forwards them all.
#define PARAMETERS \
  long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m
#define WRAP(name, note)                                         \
  int __real_##name(PARAMETERS);                                 \
  int __wrap_##name(PARAMETERS) {                                \
    note;                                                        \
    return __real_##name(a, b, c, d, e, f, g, h, i, j, k, l, m); \
  }
#define SEND(name) WRAP(name, note_send(b, c, d))
#define ALGORITHM(name) WRAP(name, note_choice(#name))

// The test writes this list.
#include "wrapped.h"
