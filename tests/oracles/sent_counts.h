// Counts what this rank sends to each other, under either library as it is shipped.
#pragma once

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stddef.h>
#include <time.h>

enum { most_ranks = 32 };

typedef struct {
  size_t bytes[most_ranks], messages[most_ranks];
} Sent;

static Sent sent;

// With more ranks than cores, a rank that waits must sleep, or it holds up the one that it waits for.
int sched_yield(void) { return nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL); }

#ifdef OPEN_MPI

// Under pml_monitoring_enable, Open MPI reports every message to a function of this name.
void mca_common_monitoring_record_pml(int to, size_t bytes, int tag) {
  (void)tag;
  sent.bytes[to] += bytes;
  ++sent.messages[to];
}

static void start_counting(int rank, int ranks) { (void)rank, (void)ranks; }

#else

// Under MPIR_CVAR_NOLOCAL=1, MPICH hands every message to UCX, whose functions these stand in for.
static void *endpoints[most_ranks], *last_endpoint;

void* ucp_tag_send_nbx(void* endpoint, const void* data, size_t bytes, unsigned long tag, const void* options) {
  static __typeof__(ucp_tag_send_nbx)* real;
  if (!real) real = (__typeof__(real))dlsym(RTLD_NEXT, "ucp_tag_send_nbx");
  last_endpoint = endpoint;
  for (int to = 0; to < most_ranks; ++to)
    if (endpoints[to] == endpoint) sent.bytes[to] += bytes, ++sent.messages[to];
  return real(endpoint, data, bytes, tag, options);
}

unsigned ucp_worker_progress(void* worker) {
  static __typeof__(ucp_worker_progress)* real;
  if (!real) real = (__typeof__(real))dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = real(worker);
  if (events == 0) sched_yield();
  return events;
}

// One message to each rank shows which endpoint leads there.
static void start_counting(int rank, int ranks) {
  for (int step = 1; step < ranks; ++step) {
    const int to = (rank + step) % ranks, from = (rank + ranks - step) % ranks;
    MPI_Sendrecv(NULL, 0, MPI_BYTE, to, 0, NULL, 0, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    endpoints[to] = last_endpoint;
  }
}

#endif
