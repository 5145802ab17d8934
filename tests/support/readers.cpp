#include "support/readers.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "calibration/measurement.hpp"
#include "core/files.hpp"
#include "libraries/rules.hpp"
#include "platform/hostlist.hpp"
#include "platform/import/import.hpp"
#include "report/formats.hpp"
#include "run/observation.hpp"
#include "run/result_json.hpp"
#include "sweep/journal.hpp"
#include "sweep/requests.hpp"
#include "tuning/promise.hpp"
#include "workloads/matrix_market.hpp"

namespace collsim::test {
namespace {

bool is_quick(const Request& point) {
  const Request& scenario = point;
  return scenario.job.ranks.value_or(1) <= 16 && scenario.job.nodes.value_or(1) <= 4 &&
         point.platform->node.devices <= 128 && scenario.effective_iterations() <= 20;
}

void run_first(const ScenarioSource& source) {
  Request point = requests_in(source).at(0);
  if (!is_quick(point)) return;
  if (prepare(point).work->schedule.operations.size() > 2'000) return;
  point.engine = EngineKind::fast;
  const std::vector<Result> results{simulate(point, {.detail = true})};
  if (results[0].status == Status::failed) throw std::logic_error(results[0].cause);
  for (const Format format : all_values<Format>()) render(results, format);
}

void run_on(const std::string& platform) {
  run_first({.assignments = {"platform=" + platform, "ranks=4", "collective=allreduce", "algorithm=ring", "count=8"}});
}

// What the importer writes must be YAML that reads back.
void run_on_imported(const std::string& path) {
  const std::string platform = path + ".yaml";
  write_file(platform, import_platform(path));
  run_on(platform);
}

void fold_and_expand(const std::string& path) {
  const std::vector<std::string> names = expand_hostlist(Value::scalar(read_file(path), {path}));
  if (expand_hostlist(Value::scalar(fold_hostlist(names))) != names)
    throw std::logic_error("folding changed the names");
}

void read_log(const std::string& path) {
  static const std::string table = "collective,algorithm,ranks,size_bytes,time_us\nallreduce,nccl-ring,2,8,5\n";
  write_file(std::filesystem::path(path).replace_filename("one.csv"), table);  // for a manifest to name
  read_measurements({path, "nodes=2", "ranks=2"});
}

// The samples are journals of this sweep.
void resume_from(const std::string& path) {
  const SweepPart part{"0000000000000000", 2};
  const Journal journal(path, part, true);
  for (size_t point = 0; point < part.points; ++point)
    if (const std::string* result = journal.find(point))
      render(std::vector{result_from_json(Json::parse(*result))}, Format::table);
}

void merge_rules_into(const std::string& path) {
  module_of(Library::mpich)
      .rule_format({.mpich_defaults = path})
      ->write({{Collective::broadcast, 2, 4, {{8_B, 1_KiB, "binomial"}}}});
}

// Alone, and then as the files of two ranks, so that they are matched.
void replay_trace(const std::string& path, bool is_chakra) {
  const std::string ranks = is_chakra ? "ranks=4" : "seed=0";
  run_first({.assignments = {"workload=" + path, ranks}});
  const std::string folder = path + ".ranks";
  std::filesystem::create_directories(folder);
  std::string text = read_file(path);
  write_file(folder + (is_chakra ? "/0.et" : "/0.json"), text);
  if (const size_t rank = text.find(R"("rank":0)"); rank != text.npos) text[rank + 7] = '1';
  write_file(folder + (is_chakra ? "/1.et" : "/1.json"), text);
  run_first({.assignments = {"workload=" + folder, ranks}});
}

// Any file is a pattern, and one of a single row or column may give sizes too.
void read_matrix_market(const std::string& path) {
  const SparseMatrix matrix = read_sparse_matrix(Value::scalar(path, {.on_command_line = true}));
  const int longest = std::max(matrix.rows, matrix.columns);
  if (longest <= 16) run_first({.assignments = {"ranks=2", "summa.a.file=" + path}});
  if (longest <= 100'000)
    run_first({.assignments = {"ranks=2", "summa={entries: elements, b.transposed: true}", "summa.file=" + path,
                               "summa.tile_size=" + std::to_string(longest / 4 + 1)}});
  if (longest <= 16 && std::min(matrix.rows, matrix.columns) == 1)
    run_first({.assignments = {"ranks=2", "summa.tile_sizes.file=" + path}});
}

void read_with(const std::string& reader, const std::string& path) {
  if (reader == "scenario") return run_first({path});
  if (reader == "platform") return run_on(path);
  if (reader == "topology" || reader == "slurm-conf" || reader == "slurm-yaml" || reader == "ibnetdiscover")
    return run_on_imported(path);
  if (reader == "hostlist") return fold_and_expand(path);
  if (reader == "schedule" || reader == "msccl" || reader == "goal")
    return run_first({.assignments = {"schedule=" + path, reader == "msccl" ? "size=4KiB" : "seed=0"}});
  if (reader == "matrix")
    return run_first(
        {.assignments = {"collective=alltoall", "algorithm=linear", "ranks=3", "alltoall.matrix=" + path}});
  if (reader == "config" || reader == "layer-times")
    return run_first({.assignments = {"ranks=1", "training={model: llama3-8b, sequence_length: 8, microbatches: 1}",
                                      (reader == "config" ? "training.model=" : "training.layer_times=") + path}});
  if (reader == "log" || reader == "table" || reader == "manifest") return read_log(path);
  if (reader == "kineto" || reader == "chakra") return replay_trace(path, reader == "chakra");
  if (reader == "rules") return static_cast<void>(promises_in(read_file(path), path));
  if (reader == "matrix-market") return read_matrix_market(path);
  if (reader == "journal") return resume_from(path);
  if (reader == "mpich") return merge_rules_into(path);
  if (reader != "shard") throw std::logic_error("there is no reader " + reader);
  const std::vector<Result> results = merge_shards({path});
  for (const Format format : all_values<Format>()) render(results, format);
}

}  // namespace

bool exercise(const std::string& reader, const std::string& path) {
  try {
    read_with(reader, path);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const CheckError&) {
    return false;
  }
}

}  // namespace collsim::test
