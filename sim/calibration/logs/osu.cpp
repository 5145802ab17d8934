#include <algorithm>
#include <utility>

#include "calibration/logs/readers.hpp"

namespace collsim::logs {
namespace {

// "# OSU MPI-CUDA Allreduce Latency Test v7.5": the words between the programming model and "Test".
Row osu_test_of(const Line& title, Facts job) {
  const Words words = title.words();
  const auto first = std::min(std::ranges::find(words, "OSU") + 2, words.end());
  const std::string model(title.after("OSU "));
  std::string test;
  for (auto word = first; word != words.end() && *word != "Test"; ++word)
    test.append(test.empty() ? "" : " ").append(*word);

  Row row{.facts = std::move(job), .defaults = {{"benchmark", "osu"}}};
  const auto has = [&](std::string_view part) { return test.find(part) != std::string::npos; };
  if (model == "MPI-CUDA" || model == "MPI-ROCM") row.defaults["platform.software.mpi.gpu_buffers"] = "true";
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
  return row;
}

void read_osu_remark(const Line& line, Row& test) {
  static const Facts types{{"MPI_CHAR", "int8"}, {"MPI_INT", "int32"}, {"MPI_FLOAT", "float32"}};
  if (const auto type = types.find(std::string(line.after("Datatype:"))); type != types.end())
    test.facts["dtype"] = type->second;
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
  else
    row.left_out = garbled_row;
  return row;
}

}  // namespace

void read_osu(const std::vector<Line>& lines, Log& log) {
  Facts job;
  std::optional<Row> test;
  bool in_table = false;
  bool has_size = true;
  for (const Line& line : lines) {
    if (auto launched = launched_job(line)) {
      job = std::move(*launched);
    } else if (line.has("OSU ") && line.has(" Test")) {
      test = osu_test_of(line, std::exchange(job, {}));
      in_table = false;
    } else if (line.has("Latency(us)") || line.has("Latency (us)") || (test && line.has("Size "))) {
      if (!test) {
        test = {.facts = std::exchange(job, {}), .defaults = {{"benchmark", "osu"}}, .doubt = "its title is missing"};
        test->size_is_block = true;
      }
      in_table = true;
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

}  // namespace collsim::logs
