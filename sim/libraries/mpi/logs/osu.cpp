#include <algorithm>

#include "libraries/mpi/logs/settings.hpp"
#include "libraries/nccl/logs/settings.hpp"

namespace collsim::logs {
namespace {

constexpr const char* gpu_buffers_key = "platform.software.mpi.gpu_buffers";

void apply_osu_settings(const Invocation& invocation, Row& row) {
  if (row.facts.contains("library"))
    apply_nccl_variables(invocation.variables, row);
  else
    apply_mpi_settings(invocation, row);
  if (invocation.option("-l", "--in-place")) row.facts["buffers"] = "in-place";
  if (invocation.option("-k", "--root-rank")) row.ignored.insert("OSU's choice of the root (-k)");
  if (invocation.option("-D", "--ddt")) row.ignored.insert("OSU's derived datatypes (-D)");
  if (invocation.option("-d", "--accelerator") == "managed") row.ignored.insert("managed memory (-d managed)");
}

// "# OSU MPI-CUDA Allreduce Latency Test v7.5": the words between the programming model and "Test".
Row osu_test_of(const Line& title, const Invocation& invocation) {
  const Words words = title.words();
  const auto first = std::min(std::ranges::find(words, "OSU") + 2, words.end());
  const std::string model(title.after("OSU "));
  std::string test;
  for (auto word = first; word != words.end() && *word != "Test"; ++word)
    test.append(test.empty() ? "" : " ").append(*word);

  Row row = row_of_run(title, invocation.launch, "osu");
  const auto has = [&](std::string_view part) { return test.find(part) != std::string::npos; };
  if (model == "MPI-CUDA" || model == "MPI-ROCM") row.defaults[gpu_buffers_key] = "true";
  if (model.find("CCL") != std::string::npos) row.facts["library"] = "nccl";
  if (!model.starts_with("MPI") && !row.facts.contains("library")) {
    row.left_out = unmodelled(model + " " + test);
  } else if (model.starts_with("MPI_")) {
    row.left_out = unmodelled(model);
  } else if (has("Bandwidth") || test == "Latency" || test == "Multi Latency") {
    name_mpi_test(row, "sendrecv");
    if (has("Bandwidth")) row.left_out = bandwidth_test;
    if (!has("Multi")) row.facts["ranks"] = "2";
    row.needs_one_pair = true;
  } else {
    for (const std::string_view ending : {" Latency", " Personalized Exchange"})
      if (test.ends_with(ending)) test.erase(test.rfind(ending));
    name_mpi_test(row, test);
  }
  apply_osu_settings(invocation, row);
  return row;
}

void read_osu_remark(const Line& line, Row& test) {
  name_mpi_type(test, line.after("Datatype:"));
  if (const std::string host(line.after("# Host: ")); !host.empty() && std::ranges::count(test.hosts, host) == 0)
    test.hosts.push_back(host);
  if (line.has("Send Buffer on ")) {
    const std::string_view from = line.after("Send Buffer on "), to = line.after("Receive Buffer on ");
    if (from == "HOST" && to == "HOST")
      test.defaults.erase(gpu_buffers_key);
    else if (from == "DEVICE" && to == "DEVICE")
      test.defaults[gpu_buffers_key] = "true";
    else
      test.ignored.insert("buffers that are neither both on the host nor both on the GPU");
  }
  if (const auto pairs = integer_in(line.after("pairs:")); pairs && *pairs < 1 << 30)
    test.facts["ranks"] = std::to_string(2 * *pairs);
}

// A barrier's row has no size.
std::optional<Row> osu_row(const Line& line, Row row, bool has_size) {
  const Words words = line.words();
  if (words.empty() || !(has_size ? integer_in(words[0]).has_value() : number_in(words[0]).has_value())) return {};
  const size_t column = has_size ? 1 : 0;
  const std::optional<double> time = column < words.size() ? number_in(words[column]) : std::nullopt;
  if (!time && words.size() > 1 && !words[1].starts_with("nan") && words[1].find_first_of("0123456789") != 0) return {};
  row.line = line.number;
  if (has_size) row.size = Bytes(integer_in(words[0]).value_or(0));
  // OSU prints two decimals, so a time without them was cut.
  if (time && words[column].find('.') != std::string_view::npos)
    row.time = microseconds(*time);
  else if (row.left_out.empty())
    row.left_out = garbled_row;
  return row;
}

void read_osu(const std::vector<Line>& lines, Log& log) {
  Shell shell(osu_suite);
  std::optional<Row> test;
  bool in_table = false;
  bool has_size = true;
  for (const Line& line : lines) {
    if (shell.read(line).launches) {
      in_table = false;
    } else if (line.has("OSU ") && line.has(" Test")) {
      test = osu_test_of(line, shell.current());
      shell.end_run();
      in_table = false;
    } else if (line.has("Latency(us)") || line.has("Latency (us)") || (test && line.has("Size "))) {
      if (!test) {
        test = row_of_run(line, shell.current().launch, "osu");
        apply_osu_settings(shell.current(), *test);
        shell.end_run();
        test->ambiguity = "its title is missing";
        test->size_is_block = true;
      }
      in_table = true;
      test->run = line.number;
      has_size = line.has("Size");
    } else if (line.text.starts_with('#') || line.text.starts_with('|') || line.has("Datatype:")) {
      if (test) read_osu_remark(line, *test);
      in_table = false;
    } else if (in_table && test) {
      if (line.has(" Fail")) log.warnings.emplace_back(wrong_results);
      if (std::optional<Row> row = osu_row(line, *test, has_size)) log.rows.push_back(std::move(*row));
    }
  }
}

}  // namespace

const Suite osu_suite{"OSU", [](std::string_view name) { return name.find("osu_") != name.npos; }, read_osu};

}  // namespace collsim::logs
