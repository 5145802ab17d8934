#include <cmath>
#include <nlohmann/json.hpp>

#include "core/json.hpp"
#include "libraries/nccl/logs/run.hpp"

namespace collsim::logs {
namespace {

// The file pads some numbers with blanks, in a string, and has the string "nan" for a NaN.
std::optional<double> number_of(const Json& object, const char* field) {
  if (!object.contains(field)) return std::nullopt;
  const Json& value = object[field];
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  return number_in(trimmed(value.is_string() ? value.get<std::string>() : json_text(value)));
}

std::optional<int64_t> whole_number_of(const Json& object, const char* field) {
  const double number = number_of(object, field).value_or(0.5);
  if (number != std::floor(number) || std::abs(number) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(number);
}

double figure_of(const Json& object, const char* field) { return number_of(object, field).value_or(0); }

void read_json_command(const Json& file, NcclRun& run) {
  const Arguments arguments = file.value("args", Arguments());
  if (!arguments.empty() && arguments[0].find("_perf") != std::string::npos) run.program = program_in(arguments[0]);
  run.invocation.arguments = arguments;
  for (const std::string& entry : file.value("env", Arguments()))
    if (const size_t equals = entry.find('='); equals < entry.size() - 1)
      run.invocation.variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  if (const auto code = whole_number_of(file, "nccl_version")) apply_nccl_version(nccl_version_of(*code), run.setup);
}

void read_json_config(const Json& config, NcclRun& run) {
  for (const NcclOption& option : nccl_options)
    if (const auto value = whole_number_of(config, option.field)) run.options[option.flag] = *value;
  for (const Json& device : config.value("devices", Json::array()))
    run.add_rank(whole_number_of(device, "rank").value_or(0), device.value("hostname", ""),
                 whole_number_of(device, "device").value_or(-1), json_text(device.value("group", Json())),
                 device.value("device_info", ""));
}

NcclRow json_row(const Json& result, int line, NcclRun& run) {
  NcclRow row{line, Bytes(whole_number_of(result, "size").value_or(-1)), whole_number_of(result, "count").value_or(-1)};
  row.set_type(trimmed(result.at("type").get<std::string>()));
  row.operation = trimmed(result.value("redop", ""));
  row.root = whole_number_of(result, "root");
  const Json in_place = result.value("in_place", Json()), out_of_place = result.value("out_of_place", Json());
  row.is_in_place = out_of_place.is_null();
  const Json& timing = row.is_in_place ? in_place : out_of_place;
  if (timing.contains("cpu_time")) run.options["-C"] = 1;
  row.time = microseconds(figure_of(timing, timing.contains("cpu_time") ? "cpu_time" : "time"));
  row.algbw = figure_of(timing, "alg_bw");
  row.busbw = figure_of(timing, "bus_bw");
  const auto wrong_in = [](const Json& one) {
    return !number_of(one, "nwrong") ? "N/A" : figure_of(one, "nwrong") > 0 ? "1" : "0";
  };
  row.wrong = wrong_in(timing);
  row.wrong_in_place = wrong_in(in_place);
  row.is_sound = row.size >= Bytes() && row.count >= 0 && row.time > Seconds();
  return row;
}

// The parser keeps no positions, but only a result has a key "size".
std::vector<int> lines_of_results(std::string_view text) {
  constexpr std::string_view key = "\"size\"";
  std::vector<int> lines;
  int number = 0;
  for (const std::string_view line : raw_lines(text)) {
    ++number;
    for (size_t at = line.find(key); at != line.npos; at = line.find(key, at + 1)) lines.push_back(number);
  }
  return lines;
}

}  // namespace

bool is_nccl_tests_json(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return start != text.npos && text[start] == '{' &&
         (text.find("\"nccl_version\"") != text.npos || text.find("\"out_of_place\"") != text.npos ||
          (text.find("\"args\"") != text.npos && text.find("\"env\"") != text.npos));
}

void read_nccl_json(std::string_view text, const std::string& file, Log& log) {
  const Json whole = json_in(text);
  if (!whole.is_object())
    throw InputError({file},
                     "this looks like the JSON of nccl-tests, but is cut short, damaged or of several runs; "
                     "give one whole file for each run, or the table that the run printed");
  const std::vector<int> lines = lines_of_results(text);
  NcclRun run;
  int line = 0;
  try {
    read_json_command(whole, run);
    read_json_config(whole.value("config", Json::object()), run);
    for (const Json& result : whole.at("results")) {
      line = run.rows.size() < lines.size() ? lines[run.rows.size()] : line;
      run.rows.push_back(json_row(result, line, run));
    }
  } catch (const Json::exception& error) {
    // These messages name a key or a type, and never a value.
    const std::string_view cause = error.what();
    throw InputError({file, line},
                     "this is not the JSON that nccl-tests writes:" + std::string(cause.substr(cause.find(']') + 1)));
  }
  if (run.rows.empty()) throw InputError({file}, "the run of nccl-tests has no results");
  add_nccl_run(run, log);
}

}  // namespace collsim::logs
