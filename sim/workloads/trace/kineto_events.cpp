#include "workloads/trace/kineto_events.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/files.hpp"

namespace collsim::trace {
namespace {

namespace json = simdjson::ondemand;

enum class Category { unread, ignored, gpu, runtime, host_range, sync };

Category category_named(std::string_view name) {
  using enum Category;
  static constexpr auto known = std::to_array<std::pair<std::string_view, Category>>({{"cpu_op", host_range},
                                                                                      {"cuda_runtime", runtime},
                                                                                      {"kernel", gpu},
                                                                                      {"user_annotation", host_range},
                                                                                      {"gpu_memcpy", gpu},
                                                                                      {"gpu_memset", gpu},
                                                                                      {"cuda_driver", runtime},
                                                                                      {"cuda_sync", sync},
                                                                                      {"Operator", host_range},
                                                                                      {"Runtime", runtime},
                                                                                      {"Kernel", gpu},
                                                                                      {"Memcpy", gpu},
                                                                                      {"Memset", gpu}});
  for (const auto& [word, category] : known)
    if (word == name) return category;
  return ignored;
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

HostCall::Kind kind_of_call(std::string_view name) {
  using enum HostCall::Kind;
  if (holds(name, "StreamWaitEvent")) return stream_wait;
  if (holds(name, "Memcpy")) return holds(name, "Async") ? async_copy : copy;
  if (holds(name, "DeviceSynchronize") || holds(name, "CtxSynchronize")) return device_sync;
  if (holds(name, "StreamSynchronize")) return stream_sync;
  return holds(name, "EventSynchronize") ? event_sync : other;
}

bool is_communication_kernel(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(5);
  return name.starts_with("nccl") || name.starts_with("rccl") || name.starts_with("msccl");
}

bool is_communication_range(std::string_view name) {
  return name.starts_with("nccl:") || name.starts_with("c10d::") || name == "record_param_comms";
}

// Other programs put what they like into `args`, so a value of another type counts as absent.
bool has_type(json::value& value, json::json_type type) { return value.type().value() == type; }

std::string_view text_in(json::value value) {
  return has_type(value, json::json_type::string) ? value.get_string().value() : "";
}

std::optional<int64_t> integer_in(json::value value) {
  constexpr double largest = 0x1p62;
  double number = 0;
  if (value.get_double().get(number) || std::abs(number) > largest) return std::nullopt;
  return static_cast<int64_t>(number);
}

template <class Visit>
void for_each_item(json::value list, Visit visit) {
  if (!has_type(list, json::json_type::array)) return;
  for (const json::value item : list.get_array()) visit(item);
}

template <class Visit>
void for_each_field(json::value object, Visit visit) {
  if (!has_type(object, json::json_type::object)) return;
  for (json::field field : object.get_object()) {
    const std::string_view key = field.unescaped_key();
    visit(key, field.value());
  }
}

std::optional<double> elements_of_shape(json::value shape) {
  std::optional<double> product;
  if (has_type(shape, json::json_type::array)) product = 1;
  for_each_item(shape, [&](json::value item) {
    const std::optional<int64_t> length = integer_in(item);
    product = product && length ? std::optional(*product * static_cast<double>(*length)) : std::nullopt;
  });
  return product;
}

void read_argument(std::string_view key, json::value value, Arguments& arguments) {
  static constexpr auto integers = std::to_array<std::pair<std::string_view, std::optional<int64_t> Arguments::*>>(
      {{"correlation", &Arguments::correlation},
       {"device", &Arguments::device},
       {"stream", &Arguments::stream},
       {"wait_on_stream", &Arguments::wait_on_stream},
       {"wait_on_cuda_event_record_corr_id", &Arguments::wait_on_record},
       {"In msg nelems", &Arguments::in_elements},
       {"Out msg nelems", &Arguments::out_elements},
       {"Group size", &Arguments::group_size},
       {"Global rank start", &Arguments::first_rank},
       {"Global rank stride", &Arguments::rank_stride},
       {"Src Rank", &Arguments::source},
       {"Dst Rank", &Arguments::destination}});
  static constexpr auto texts = std::to_array<std::pair<std::string_view, std::string Arguments::*>>(
      {{"Collective name", &Arguments::collective},
       {"dtype", &Arguments::dtype},
       {"Process Group Name", &Arguments::group_name},
       {"Process Group Ranks", &Arguments::group_ranks},
       {"In split size", &Arguments::in_split}});
  for (const auto& [name, field] : integers)
    if (key == name) arguments.*field = integer_in(value);
  for (const auto& [name, field] : texts)
    if (key == name) arguments.*field = text_in(value);
  size_t input = 0;
  if (key == "Input Dims" || key == "Input dims")
    for_each_item(value, [&](json::value shape) {
      if (input < arguments.input_elements.size()) arguments.input_elements[input++] = elements_of_shape(shape);
    });
  if (key == "Input type")
    for_each_item(value, [&](json::value type) {
      if (input++ == 0) arguments.input_type = text_in(type);
    });
}

// The fields of one event. They may come in any order, and most events are known to be of no use after the first few.
struct EventFields {
  std::string_view first_token;
  bool is_complete = false;  ///< "ph": "X"
  Category category = Category::unread;
  std::optional<std::string_view> name;
  std::optional<double> start;
  std::optional<double> duration;
  uint64_t thread = 0;
  Arguments arguments;

  // Returns whether the rest is worth reading.
  bool read(std::string_view key, json::value value) {
    if (key == "ph") return is_complete = text_in(value) == "X";
    if (key == "cat") return (category = category_named(text_in(value))) != Category::ignored;
    if (key == "name") name = text_in(value);
    if (double number = 0; (key == "ts" || key == "dur") && !value.get_double().get(number))
      (key == "ts" ? start : duration) = number;
    if (key == "tid") {
      const std::string_view token = value.raw_json_token();
      thread = digest(token.substr(0, token.find_last_not_of(" \t\r\n") + 1));
    }
    if (key == "args" && (category != Category::host_range || !name || is_communication_range(*name)))
      for_each_field(value,
                     [&](std::string_view argument, json::value own) { read_argument(argument, own, arguments); });
    return true;
  }
};

Nanoseconds from_microseconds(double time) {
  const double whole = std::floor(time);
  return Nanoseconds(static_cast<int64_t>(whole) * 1000 + std::llround((time - whole) * 1000));
}

class KinetoParser {
 public:
  KinetoParser(std::string text, const std::string& path) : text_(std::move(text)), path_(path) {
    if (text_.starts_with("\xEF\xBB\xBF")) std::fill_n(text_.begin(), 3, ' ');
    text_.append(simdjson::SIMDJSON_PADDING, '\0');
  }

  std::optional<KinetoEvents> parse() {
    const size_t length = text_.size() - simdjson::SIMDJSON_PADDING;
    const size_t first = text_.find_first_not_of(" \t\r\n");
    if (text_[first] == '[') return std::nullopt;
    if (text_[first] != '{') throw InputError({path_}, "this is not JSON; Chakra's files are named PREFIX.RANK.et");
    json::parser parser;
    json::document document;
    if (const auto error = parser.iterate(text_.data(), length, text_.size()).get(document)) fail(error, nullptr);
    const char* place = nullptr;
    try {
      for (json::field field : document.get_object()) {
        const std::string_view key = field.unescaped_key();
        read_section(key, field.value());
      }
    } catch (const simdjson::simdjson_error& error) {
      const char* last = text_.data() + text_.find_last_not_of(" \t\r\n", length - 1);
      const bool is_at_end = document.current_location().get(place) != simdjson::SUCCESS || place >= last;
      fail(is_at_end ? simdjson::INCOMPLETE_ARRAY_OR_OBJECT : error.error(), place);
    }
    if (!document.current_location().get(place))
      throw InputError(location_of(place), "more follows the end of the JSON");
    if (!has_events_) return std::nullopt;
    return std::move(events_);
  }

 private:
  Location location_of(const char* place) const {
    return {path_, place ? 1 + static_cast<int>(std::count(text_.data(), place, '\n')) : 0};
  }

  [[noreturn]] void fail(simdjson::error_code error, const char* place) const {
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::INCOMPLETE_ARRAY_OR_OBJECT || error == simdjson::UNCLOSED_STRING)
      throw InputError(location_of(text_.data() + text_.size()),
                       "the JSON ends early: the file is cut off, or its end is damaged");
    throw InputError(location_of(place), fmt::format("the JSON is damaged: {}", simdjson::error_message(error)));
  }

  void read_section(std::string_view key, json::value value) {
    if (key == "traceEvents") {
      has_events_ = true;
      for_each_item(value, [&](json::value event) { read_event(event); });
    } else if (key == "baseTimeNanoseconds") {
      events_.base_time = Nanoseconds(integer_in(value).value_or(0));
    } else if (key == "distributedInfo") {
      for_each_field(value, [&](std::string_view name, json::value own) {
        if (name == "rank") events_.rank = integer_in(own);
        if (name == "world_size") events_.world_size = integer_in(own);
        if (name == "pg_config") for_each_item(own, [&](json::value group) { read_group(group); });
      });
    }
  }

  void read_group(json::value group) {
    std::string name;
    std::optional<std::vector<int64_t>> ranks;
    for_each_field(group, [&](std::string_view key, json::value value) {
      if (key == "pg_name") name = text_in(value);
      if (key != "ranks") return;
      ranks.emplace();
      for_each_item(value, [&](json::value rank) { ranks->push_back(integer_in(rank).value_or(-1)); });
    });
    if (ranks) events_.groups[name] = std::move(*ranks);
  }

  void read_event(json::value event) {
    if (!has_type(event, json::json_type::object)) return;
    EventFields fields{.first_token = event.raw_json_token()};
    for (json::field field : event.get_object()) {
      const std::string_view key = field.unescaped_key();
      if (!fields.read(key, field.value())) return;
    }
    if (fields.is_complete && fields.category != Category::unread) add(fields);
  }

  void add(EventFields& fields) {
    constexpr double latest_start = 4e15;  // microseconds, so that differences fit in 64 bits of nanoseconds
    constexpr std::string_view step_label = "ProfilerStep#";
    const std::string_view name = fields.name.value_or("");
    if (!(std::abs(fields.start.value_or(NAN)) <= latest_start &&
          microseconds(std::abs(fields.duration.value_or(NAN))) <= longest_recording))
      throw InputError(location_of(&fields.first_token.front()),
                       "an event needs 'ts' and 'dur' in microseconds, and may last a day at most");
    const Nanoseconds begin = from_microseconds(*fields.start);
    const Nanoseconds end = begin + from_microseconds(std::max(0.0, *fields.duration));
    Arguments& arguments = fields.arguments;
    const int64_t device = arguments.device.value_or(0);

    if (fields.category == Category::gpu) {
      GpuEvent event{begin,
                     end,
                     {device, arguments.stream.value_or(fields.thread >> 1)},
                     arguments.correlation,
                     holds(name, "Pageable")};
      if (is_communication_kernel(name)) event.communication = std::make_unique<Arguments>(std::move(arguments));
      events_.gpu_events.push_back(std::move(event));
    } else if (fields.category == Category::runtime) {
      events_.calls.push_back({begin, end, fields.thread, arguments.correlation.value_or(-1), kind_of_call(name)});
    } else if (fields.category == Category::sync) {
      events_.syncs[arguments.correlation.value_or(-1)] = {{device, arguments.stream.value_or(-1)},
                                                           {device, arguments.wait_on_stream.value_or(-1)},
                                                           arguments.wait_on_record};
    } else if (name.starts_with(step_label)) {
      StepRange& step = events_.steps.emplace_back(StepRange{0, begin, end});
      std::from_chars(name.data() + step_label.size(), name.data() + name.size(), step.number);
    } else {
      events_.first_operator = std::min(events_.first_operator, begin);
      if (is_communication_range(name))
        events_.ranges.push_back({begin, end, fields.thread, std::string(name), std::move(arguments)});
    }
    if (events_.gpu_events.size() + events_.calls.size() + events_.ranges.size() + events_.steps.size() > most_events)
      throw InputError({path_},
                       fmt::format("it has more than {} GPU events and calls; record fewer steps", most_events));
  }

  std::string text_;
  const std::string& path_;
  KinetoEvents events_;
  bool has_events_ = false;
};

}  // namespace

std::optional<KinetoEvents> read_kineto_events(std::string text, const std::string& path) {
  return KinetoParser(std::move(text), path).parse();
}

}  // namespace collsim::trace
