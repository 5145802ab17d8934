#include "libraries/nvshmem/perftest.hpp"

#include <algorithm>
#include <map>

namespace collsim::logs {
namespace {

// What perftest prints before its tables.
struct PerftestPreamble {
  const Line* options = nullptr;
  std::set<std::string> gpus;
};

// A table that is simulated, and the variables that set its selector's parameters.
struct PerftestTable {
  const char* collective;
  Facts parameters;
  const char* algorithm = "";  ///< if it is not the selector
  bool may_multicast = false;
};

const std::map<std::string_view, PerftestTable>& perftest_tables() {
  static const std::map<std::string_view, PerftestTable> tables{
      {"bcast_device", {"broadcast", {{"BCAST_ALGO", "force"}, {"BCAST_TREE_KVAL", "radix"}}}},
      {"fcollect_device",
       {"allgather", {{"FCOLLECT_ALGO", "force"}, {"FCOLLECT_LL_THRESHOLD", "threshold"}}, "", true}},
      {"device_reduction",
       {"allreduce",
        {{"REDUCE_ALGO", "force"},
         {"REDUCE_NVLS_THRESHOLD", "nvls_threshold"},
         {"REDUCE_RECEXCH_KVAL", "radix"},
         {"REDUCE_SCRATCH_SIZE", "scratch"}},
        "",
        true}},
      {"device_reducescatter",
       {"reduce-scatter", {{"REDUCESCATTER_ALGO", "force"}, {"REDUCE_SCRATCH_SIZE", "scratch"}}, "", true}},
      {"alltoall_device", {"alltoall"}},
      {"barrier_device", {"barrier"}},
      {"sync_device", {"barrier", {}, "nvshmem-sync"}},
      {"shmem_put_latency", {"sendrecv", {}, "nvshmem-put"}}};
  return tables;
}

const PerftestTable* perftest_table(std::string_view name) {
  const auto found = perftest_tables().find(name);
  return found == perftest_tables().end() ? nullptr : &found->second;
}

bool is_barrier_row(const Row& row) {
  return row.facts.contains("collective") && row.facts.at("collective") == "barrier";
}

void take_parameters(Facts& variables, const PerftestTable& table, bool is_put, Row& row) {
  for (const auto& [name, parameter] : is_put ? Facts() : nvshmem_parameters(table.collective))
    if (const std::string value = take(variables, "NVSHMEM_" + name); integer_in(value))
      row.facts["algorithm." + parameter] = value;
    else if (!value.empty())
      row.ignored.insert("NVSHMEM_" + name);
  const std::string no_nvls = lower_case(take(variables, "NVSHMEM_DISABLE_NVLS"));
  if (table.may_multicast && (no_nvls == "1" || no_nvls == "true")) row.facts["algorithm.nvls"] = "disabled";
  // Those of other collectives, and those that concern only calls from the host, change nothing.
  std::erase_if(variables, [&](const auto& variable) {
    const auto is_for = [&](const char* start) { return variable.first.starts_with(start); };
    return is_for("NVSHMEM_DISABLE_NCCL") ||
           (std::string_view(table.collective) != "broadcast" && is_for("NVSHMEM_BCAST_"));
  });
}

void apply_perftest_settings(Invocation invocation, const PerftestPreamble& preamble, bool is_put, Row& row) {
  ignore_variables(invocation.variables, nvshmem_dialect, row);

  const auto option = [&](const char* label, const char* flag, const char* long_flag) {
    const auto printed = preamble.options ? integer_in(preamble.options->after(label)) : std::nullopt;
    return printed ? printed : integer_in(invocation.option(flag, long_flag).value_or(""));
  };
  if (const auto count = option(", iterations:", "-n", "--iters")) row.facts["iterations"] = std::to_string(*count);
  // The header gives 256 also for the puts, whose block has 1,024.
  if (const int64_t threads = option("threads per cta:", "-t", "--threads_per_cta").value_or(256);
      threads != 256 && (!is_put || threads != 1024))
    row.ignored.insert("a block of " + std::to_string(threads) + " threads (-t)");
  if (preamble.options && preamble.options->after("use_graph:") == "1") row.ignored.insert("a CUDA graph (use_graph)");
  row.gpus = preamble.gpus;
}

Row perftest_of(std::string_view name, const Line& title, Shell& shell, const PerftestPreamble& preamble) {
  Invocation invocation = shell.current();
  Row row = row_of_run(title, invocation.launch, "nvshmem-perftest");
  row.facts["library"] = "nvshmem";
  const bool is_put = name.starts_with("shmem_");
  if (const PerftestTable* table = perftest_table(name)) {
    row.facts["collective"] = table->collective;
    if (*table->algorithm) row.defaults["algorithm.name"] = table->algorithm;
    take_parameters(invocation.variables, *table, is_put, row);
  } else {
    row.left_out = name.find("_bw") != name.npos ? bandwidth_test : unmodelled(name);
  }
  apply_perftest_settings(invocation, preamble, is_put, row);
  if (is_put) {
    row.facts["ranks"] = "2";
    // Each put is waited for, so one stands for them all.
    row.facts.erase("iterations");
    row.defaults["iterations"] = "1";
  }
  return row;
}

// "32-bit-block", "int32-sum-t", "Warp", or the cells of a row.
void read_type_and_scope(std::string_view text, Row& row) {
  static const Facts scopes{{"thread", "thread"}, {"warp", "warp"}, {"block", "block"},
                            {"t", "thread"},      {"w", "warp"},    {"b", "block"}};
  static const Facts types{{"int", "int32"},    {"int32", "int32"},  {"uint32", "int32"},  {"long", "int64"},
                           {"int64", "int64"},  {"uint64", "int64"}, {"float", "float32"}, {"double", "float64"},
                           {"half", "float16"}, {"fp16", "float16"}, {"bf16", "bfloat16"}};
  static const std::set<std::string> operations{"prod", "min", "max", "and", "or", "xor"};
  const std::string lower = lower_case(text);
  for (size_t begin = 0, end = 0; begin < lower.size(); begin = end + 1) {
    end = std::min(lower.find_first_of(" \t|-_", begin), lower.size());
    const std::string word = lower.substr(begin, end - begin);
    if (scopes.contains(word)) row.facts["algorithm.scope"] = scopes.at(word);
    if (types.contains(word)) row.facts["dtype"] = types.at(word);
    if (operations.contains(word)) row.operation = word;
  }
  if (lower.find("32-bit") != std::string::npos) row.facts["dtype"] = "int32";
  if (lower.find("64-bit") != std::string::npos) row.facts["dtype"] = "int64";
}

// "&&&& PERF bcast_device___32-bit-block___size__1024___latency 5.1 -us"
Row machine_readable_row(const Line& line, Shell& shell, const PerftestPreamble& preamble) {
  const std::string_view label = line.after("&&&& PERF ");
  Row row = perftest_of(label.substr(0, label.find("___")), line, shell, preamble);
  row.line = line.number;
  read_type_and_scope(label, row);
  const std::string_view size = line.after("size__");
  const auto bytes = integer_in(size.substr(0, size.find('_')));
  const auto time = number_in(line.after(label));
  if (!is_barrier_row(row)) row.size = Bytes(bytes.value_or(0));
  row.time = microseconds(time.value_or(0));
  if (row.left_out.empty() && !((bytes || is_barrier_row(row)) && time && line.has("-us"))) row.left_out = garbled_row;
  return row;
}

// A boxed table has two columns under titles of two words each; the other layout has a word for each.
Row perftest_row(const Line& line, Row row, const Words& titles) {
  const Words words = line.words();
  const bool boxed = line.text.starts_with('|');
  const auto title = std::ranges::find_if(titles, [](std::string_view name) { return name.starts_with("latency"); });
  // A barrier's time is its last cell, after its threads or its scope.
  const size_t column = is_barrier_row(row) ? words.size() - 1 : boxed ? 1 : title - titles.begin();
  row.line = line.number;
  if (!is_barrier_row(row)) row.size = Bytes(integer_in(words[0]).value_or(0));
  row.size_is_block = boxed;
  read_type_and_scope(line.text, row);
  const std::optional<double> time = column < words.size() ? number_in(words[column]) : std::nullopt;
  row.time = microseconds(time.value_or(0));
  if (row.left_out.empty() && (!time || column == 0 || (boxed && !line.text.ends_with('|'))))
    row.left_out = garbled_row;
  return row;
}

// Joins "size (B)" and "latency (us)", as some tests print them, by dropping the units.
Words perftest_titles(const Line& line) {
  Words titles = line.words();
  std::erase_if(titles, [](std::string_view word) { return word.starts_with('('); });
  return titles;
}

bool is_perftest_program(std::string_view name) {
  return name.find("_latency") != name.npos || name.starts_with("shmem_") || name.find("_on_stream") != name.npos;
}

void read_nvshmem_perftest(const std::vector<Line>& lines, Log& log) {
  Shell shell(perftest_suite);
  PerftestPreamble preamble;
  std::optional<Row> test;
  Words titles;
  const Line* heading = nullptr;
  for (const Line& line : lines) {
    const Words words = line.words();
    if (words.empty() || line.text.starts_with("+-")) continue;
    if (shell.read(line).runs) {
      preamble = {};
    } else if (line.has("min_size:")) {
      shell.end_run();
      preamble.options = &line;
    } else if (const size_t label = line.text.find("device name: "); label != std::string::npos) {
      const std::string rest = line.text.substr(line.text.find(':', label) + 1);
      preamble.gpus.emplace(trimmed(rest.substr(0, rest.find("bus id"))));
    } else if (line.has("&&&& PERF ")) {
      log.rows.push_back(machine_readable_row(line, shell, preamble));
    } else if (heading && (line.has("size(B)") || line.has("size (B") || line.has(" latency"))) {
      std::string_view name = heading->words()[0];
      if (name.starts_with('#')) name.remove_prefix(1);
      test = perftest_of(name, line, shell, preamble);
      read_type_and_scope(heading->text, *test);
      titles = perftest_titles(line);
    } else if (test && (integer_in(words[0]) || (is_barrier_row(*test) && number_in(words.back())))) {
      log.rows.push_back(perftest_row(line, *test, titles));
    } else if (line.text.starts_with('#') || line.text.starts_with('|')) {
      heading = words[0].find('_') != std::string_view::npos ? &line : nullptr;
      test.reset();
    }
  }
}

}  // namespace

Facts nvshmem_parameters(const std::string& collective) {
  Facts parameters{{"BARRIER_TG_DISSEM_KVAL", "barrier_radix"}};
  for (const auto& [name, table] : perftest_tables())
    if (table.collective == collective) parameters.insert(table.parameters.begin(), table.parameters.end());
  return parameters;
}

const Suite perftest_suite{"NVSHMEM perftest", is_perftest_program, read_nvshmem_perftest};

const Dialect nvshmem_dialect{.suites = {&perftest_suite},
                              .variable_prefixes = {"NVSHMEM_", "FI_"},
                              .default_values = {{"NVSHMEM_DISABLE_P2P", "0"}}};

}  // namespace collsim::logs
