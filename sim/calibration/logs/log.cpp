#include "calibration/logs/log.hpp"

#include <algorithm>

#include "calibration/logs/readers.hpp"
#include "schedule/call.hpp"

namespace collsim::logs {

namespace {

bool forces_mpi_algorithm(const Line& line) {
  return (line.has("coll_tuned_") && line.has("_algorithm")) || (line.has("MPIR_CVAR_") && line.has("_ALGORITHM"));
}

bool knows_of_settings(const Row& row) { return row.facts.contains("algorithm.name") || !row.ignored.empty(); }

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

Row row_of_run(const Line& title, const Launch& launch, const std::string& benchmark) {
  return {
      .facts = launch.job, .defaults = {{"benchmark", benchmark}}, .run = title.number, .is_cyclic = launch.is_cyclic};
}

void name_mpi_type(Row& row, std::string_view type) {
  static const Facts types{{"MPI_CHAR", "int8"},     {"MPI_BYTE", "int8"},      {"MPI_INT", "int32"},
                           {"MPI_FLOAT", "float32"}, {"MPI_DOUBLE", "float64"}, {"MPI_LONG", "int64"}};
  if (const auto known = types.find(std::string(type)); known != types.end())
    row.facts["dtype"] = known->second;
  else if (!type.empty())
    row.ignored.insert("the datatype " + std::string(type));
}

Log read_log(std::string_view text, const std::string& file) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Log log;
  const std::vector<Line> lines = clean_lines(text);
  for (const auto read : {read_nccl_tests, read_osu, read_imb, read_nvshmem_perftest}) read(lines, log);
  if (log.rows.empty() && is_nccl_tests_json(text)) {
    read_nccl_json(text, file, log);
    return log;
  }
  if (log.rows.empty() && text.starts_with('{') && text.find("\"results\"") != text.npos)
    throw InputError({file}, "collsim's own results are read as CSV, and not as JSON; write them with --format csv");
  if (log.rows.empty()) read_csv(text, file, log);
  if (log.rows.empty())
    throw InputError({file}, text.find('\0') != text.npos
                                 ? "this is not UTF-8 text; unpack it, or save it as that"
                                 : "found no rows of nccl-tests, OSU, IMB or NVSHMEM perftest, nor any under a CSV "
                                   "header with size_bytes and time_us");
  if (std::ranges::any_of(lines, forces_mpi_algorithm) && std::ranges::none_of(log.rows, knows_of_settings))
    log.warnings.emplace_back("the log sets an MPI algorithm in a way that is not read; say which with algorithm=NAME");
  std::ranges::stable_sort(log.rows, {}, &Row::line);
  return log;
}

}  // namespace collsim::logs
