// A tuner plugin for NCCL 2.22 and later, which applies the rows of `collsim tune --export nccl` and leaves every other
// call to NCCL. It needs only the C library:
//
//     cc -O2 -shared -fPIC nccl_tuner.c -o libnccl-tuner-collsim.so
//
// A failure here would fail the user's communicator or call, so every function reports success.
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef void (*Logger)(int level, unsigned long subsystems, const char* file, int line, const char* format, ...);
enum { success = 0, warning = 2, information = 3, init_and_tuning = 0x1 | 0x40 };
#define LOG(logger, level, ...) \
  if (logger) (logger)(level, init_and_tuning, "nccl_tuner.c", __LINE__, "TUNER/collsim: " __VA_ARGS__)

// In NCCL's numbering.
static const char* const collectives[] = {"broadcast", "reduce", "allgather", "reducescatter", "allreduce", NULL};
static const char* const algorithms[] = {"tree", "ring", "collnet_direct", "collnet_chain", "nvls", "nvls_tree",
                                         "pat",  NULL};
static const char* const protocols[] = {"ll", "ll128", "simple", NULL};

enum { any = -1, fewest_fields = 8, most_fields = 10 };

typedef struct {
  int collective, algorithm, protocol;
  size_t min_bytes, max_bytes;
  long long channels, nodes, ranks, grouped_calls, registered;
} Row;

// The rows for one communicator.
typedef struct {
  Row* rows;
  size_t count;
} Rules;

static char* trimmed(char* text) {
  char* end = text + strlen(text);
  while (end > text && strchr(" \t\r\n", end[-1])) *--end = 0;
  return text + strspn(text, " \t");
}

static int read_name(const char* field, const char* const* names, int* number) {
  for (*number = 0; names[*number]; ++*number)
    if (strcmp(field, names[*number]) == 0) return 1;
  return 0;
}

static int read_number(const char* field, unsigned long long most, long long* number) {
  char* end;
  errno = 0;
  const unsigned long long value = strtoull(field, &end, 10);
  *number = (long long)value;
  return strcmp(field, "-1") == 0 || (*field >= '0' && *field <= '9' && !*end && errno == 0 && value <= most);
}

// Returns what is wrong with the line, or null.
static const char* read_row(char* line, Row* row) {
  const char* fields[most_fields] = {[8] = "-1", [9] = "-1"};
  int count = 0;
  for (; line && count < most_fields; ++count) fields[count] = trimmed(strsep(&line, ","));
  if (line || count < fewest_fields) return "a row has 8 to 10 fields";
  if (!read_name(fields[0], collectives, &row->collective)) return "unknown collective";
  if (!read_name(fields[3], algorithms, &row->algorithm)) return "unknown algorithm";
  if (!read_name(fields[4], protocols, &row->protocol)) return "unknown protocol";
  long long low, high;
  if (!read_number(fields[1], SIZE_MAX, &low) || !read_number(fields[2], SIZE_MAX, &high) || (size_t)low > (size_t)high)
    return "the sizes must be two whole numbers, the smaller first";
  row->min_bytes = (size_t)low;
  row->max_bytes = (size_t)high;
  long long* const numbers[] = {&row->channels, &row->nodes, &row->ranks, &row->grouped_calls, &row->registered};
  for (int i = 0; i < 5; ++i)
    if (!read_number(fields[5 + i], INT_MAX, numbers[i])) return "the fields after the protocol must be counts, or -1";
  return NULL;
}

static int fits(long long wanted, long long actual) { return wanted == any || wanted == actual; }

static int starts_with(const char* text, const char* start) { return strncmp(text, start, strlen(start)) == 0; }

static const char* append(Rules* rules, Row row) {
  Row* const rows = realloc(rules->rows, (rules->count + 1) * sizeof row);
  if (!rows) return "out of memory";
  rows[rules->count++] = row;
  rules->rows = rows;
  return NULL;
}

// Keeps the tuned rows for this shape of communicator; in a file that marks none as tuned, all are. Returns what is
// wrong with the file, or null.
static const char* read_rules(FILE* file, size_t ranks, size_t nodes, Rules* rules, int* line_number) {
  enum { unmarked, tuned, past_tuned } part = unmarked;
  const char* fault = NULL;
  char* buffer = NULL;
  size_t capacity = 0, all_rows = 0;
  for (ssize_t length; !fault && (length = getline(&buffer, &capacity, file)) > 0;) {
    const int has_mark = ++*line_number == 1 && starts_with(buffer, "\xef\xbb\xbf");  // of UTF-8, from an editor
    if (strlen(buffer) != (size_t)length) fault = "this is not text";
    char* const line = trimmed(buffer + (has_mark ? 3 : 0));
    if (strcmp(line, "# Tuned") == 0) part = tuned;
    // The second is how collsim 1.0 ends them.
    if (starts_with(line, "# End of the tuned rows") || starts_with(line, "# A row cannot leave")) part = past_tuned;
    if (fault || *line == 0 || *line == '#') continue;
    Row row;
    ++all_rows;
    fault = read_row(line, &row);
    if (!fault && part != past_tuned && fits(row.nodes, (long long)nodes) && fits(row.ranks, (long long)ranks))
      fault = append(rules, row);
  }
  free(buffer);
  if (fault || ferror(file)) return fault ? fault : "the file cannot be read";
  return part == tuned ? "the file is cut short" : all_rows == 0 ? "the file has no rows" : NULL;
}

static int destroy(void* context) {
  if (context) free(((Rules*)context)->rows);
  free(context);
  return success;
}

static int init(size_t ranks, size_t nodes, Logger logger, void** context) {
  *context = NULL;
  const char* const path = getenv("NCCL_TUNER_CONFIG_FILE");
  if (!path) {
    LOG(logger, warning, "NCCL_TUNER_CONFIG_FILE is not set, so NCCL keeps its own choices");
    return success;
  }
  // A pipe or a device might never end.
  struct stat status;
  const int is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
  FILE* const file = is_special ? NULL : fopen(path, "re");
  if (!file) {
    LOG(logger, warning, "%s: %s, so NCCL keeps its own choices", path, is_special ? "not a file" : strerror(errno));
    return success;
  }
  Rules* const rules = calloc(1, sizeof *rules);
  int line = 0;
  const char* const fault = rules ? read_rules(file, ranks, nodes, rules, &line) : "out of memory";
  fclose(file);
  if (fault) {
    LOG(logger, warning, "%s:%d: %s, so NCCL keeps its own choices", path, line, fault);
    return destroy(rules);
  }
  LOG(logger, information, "%s has %zu rows for %zu ranks on %zu nodes", path, rules->count, ranks, nodes);
  *context = rules;
  return success;
}

// NCCL declares the table as pointers, but passes one block of estimates. It then takes the lowest that is not
// negative.
static int choose_v4(void* context, int collective, size_t bytes, int grouped_calls, float** table, int algorithm_count,
                     int protocol_count, int registered, int* channels) {
  const Rules* const rules = context;
  for (size_t i = 0; rules && i < rules->count; ++i) {
    const Row* const row = &rules->rows[i];
    if (row->collective != collective || bytes < row->min_bytes || bytes > row->max_bytes ||
        !fits(row->grouped_calls, grouped_calls) || !fits(row->registered, registered) ||
        row->algorithm >= algorithm_count || row->protocol >= protocol_count)
      continue;
    float* const cost = (float*)table + row->algorithm * protocol_count + row->protocol;
    // A negative entry is unavailable. NCCL does not check again, and LL128 where it is off can corrupt data.
    if (!(*cost >= 0)) continue;
    *cost = 0;
    if (row->channels > 0) *channels = (int)row->channels;
    break;
  }
  return success;
}

// Version 3 does not say whether the buffers are registered, so a row that asks never matches.
static int choose_v3(void* context, int collective, size_t bytes, int grouped_calls, float** table, int algorithm_count,
                     int protocol_count, int* channels) {
  return choose_v4(context, collective, bytes, grouped_calls, table, algorithm_count, protocol_count, any, channels);
}

// NCCL looks these up by name, and takes the newest that it knows.
const struct {
  const char* name;
  int (*init)(size_t, size_t, Logger, void**);
  int (*choose)(void*, int, size_t, int, float**, int, int, int*);
  int (*destroy)(void*);
} ncclTunerPlugin_v3 = {"collsim", init, choose_v3, destroy};

const struct {
  const char* name;
  int (*init)(size_t, size_t, Logger, void**);
  int (*choose)(void*, int, size_t, int, float**, int, int, int, int*);
  int (*destroy)(void*);
} ncclTunerPlugin_v4 = {"collsim", init, choose_v4, destroy};
