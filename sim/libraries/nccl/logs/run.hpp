#pragma once

#include <set>

#include "libraries/nccl/logs/settings.hpp"

namespace collsim::logs {

/// A row of nccl-tests, as far as it tells which test printed it.
struct NcclRow {
  int line = 0;
  Bytes size;
  int64_t count = 0;
  std::string dtype;
  Bytes element = 1_B;
  std::string operation;
  std::optional<int64_t> root;
  Seconds time;  ///< out of place, like the next three
  double algbw = 0;
  double busbw = 0;
  std::string wrong;
  std::string wrong_in_place;
  bool is_sound = false;
  bool is_in_place = false;  ///< the run timed nothing else
  std::string unknown_type;
  int last_line = 0;  ///< NCCL's messages may split a row

  bool sums() const { return !operation.empty() && operation != "none"; }
  /// From nccl-tests' name for it.
  void set_type(std::string_view name);
};

/// What NCCL logged that it chose for a call.
struct NcclChoice {
  int line = 0;
  std::string collective;  ///< empty before 2.23
  std::string algorithm;
  std::string protocol;
  std::optional<int64_t> channels;
};

/// One run of an nccl-tests program.
struct NcclRun {
  std::string program;  ///< as the run names itself, without "_perf"
  std::string command;  ///< the same from a line before it, which may be about another run
  Invocation invocation;
  NcclOptions options;  ///< that the run itself printed
  Facts setup;
  std::set<std::string> ignored;
  std::set<std::string> gpus;
  std::map<int64_t, std::string> hosts;
  bool hosts_are_alike = false;  ///< several go by one name, as containers may
  int64_t last_device = -1;
  std::set<std::string> groups;
  std::vector<std::string> titles;
  std::map<std::pair<std::string, int64_t>, int64_t> slots;  ///< the rank on each host's device
  /// By the size that the message gives, and whether that is one rank's block of the row's size.
  std::map<std::pair<Bytes, bool>, std::vector<NcclChoice>> choices;
  std::vector<NcclRow> rows;

  void add_rank(int64_t rank, const std::string& host, int64_t device, std::string_view group, std::string_view gpu);
};

bool is_nccl_type(std::string_view name);

/// "all_reduce" for "./build/all_reduce_perf".
std::string program_in(std::string_view path);

/// Works out what the run does not state, and adds its rows.
void add_nccl_run(const NcclRun& run, Log& log);

/// Whether the text is what nccl-tests writes with -J, or the start of that.
bool is_nccl_tests_json(std::string_view text);
/// Throws InputError on a bad row.
void read_nccl_json(std::string_view text, const std::string& file, Log& log);

}  // namespace collsim::logs
