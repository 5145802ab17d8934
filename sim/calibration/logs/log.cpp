#include "calibration/logs/log.hpp"

#include <algorithm>

#include "calibration/logs/readers.hpp"
#include "schedule/call.hpp"

namespace collsim::logs {

namespace {

bool forces_mpi_algorithm(const Line& line) {
  return (line.has("coll_tuned_") && line.has("_algorithm")) || (line.has("MPIR_CVAR_") && line.has("_ALGORITHM"));
}

}  // namespace

std::string unmodelled(std::string_view test) { return "the test '" + std::string(test) + "' is not modelled"; }

void name_mpi_test(Row& row, std::string_view test) {
  try {
    const Collective collective = as::collective().parse(Value::scalar(std::string(test)));
    row.facts["collective"] = name_of(collective);
    row.size_is_block = true;
    const bool sums = collective == Collective::reduce || collective == Collective::allreduce ||
                      collective == Collective::reduce_scatter;
    row.defaults["dtype"] = sums ? "float32" : "int8";
  } catch (const InputError&) {
    row.left_out = unmodelled(test);
  }
}

Log read_log(std::string_view text, const std::string& file) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Log log;
  const std::vector<Line> lines = clean_lines(text);
  for (const auto read : {read_nccl_tests, read_osu, read_imb, read_nvshmem_perftest}) read(lines, log);
  if (log.rows.empty()) read_csv(text, file, log);
  if (log.rows.empty())
    throw InputError({file}, text.find('\0') != text.npos
                                 ? "this is not UTF-8 text; unpack it, or save it as that"
                                 : "found no rows of nccl-tests, OSU, IMB or NVSHMEM perftest, nor any under a CSV "
                                   "header with size_bytes and time_us");
  if (std::ranges::any_of(lines, forces_mpi_algorithm))
    log.warnings.emplace_back("the log sets an MPI algorithm in a way that is not read; say which with algorithm=NAME");
  std::ranges::stable_sort(log.rows, {}, &Row::line);
  return log;
}

}  // namespace collsim::logs
