#include "run/result_json.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

namespace collsim {
namespace {

// Each record lists its fields once, for writing and for reading. `fields.has(is_set, key)` tells whether the fields
// that go with that key are there.

template <class Fields>
void list(Fields& fields, Imbalance& imbalance) {
  fields("time", imbalance.time);
  fields("sent", imbalance.sent);
  fields("received", imbalance.received);
  fields("reduced", imbalance.reduced);
  fields("block", imbalance.block);
}

template <class Fields>
void list(Fields& fields, LinkUse& link) {
  fields("link", link.link);
  fields("bytes", link.bytes);
  fields("utilisation", link.utilisation);
}

template <class Fields>
void list(Fields& fields, PhaseFigures& phase) {
  fields("name", phase.name);
  fields("time_s", phase.time);
  fields("messages", phase.messages);
  fields("bytes_sent", phase.bytes_sent);
  fields("imbalance", phase.imbalance);
}

template <class Fields>
void list(Fields& fields, RankFigures& rank) {
  fields("rank", rank.rank);
  fields("finish_s", rank.finish);
  fields("bytes_sent", rank.sent);
  fields("bytes_received", rank.received);
  fields("bytes_reduced", rank.reduced);
}

template <class Fields>
void list(Fields& fields, PairFigures& pair) {
  fields("src", pair.from);
  fields("dst", pair.to);
  fields("messages", pair.messages);
  fields("bytes", pair.bytes);
}

template <class Fields>
void list(Fields& fields, DcnFigures& dcn) {
  fields("rank", dcn.rank);
  fields("transmitted_bytes", dcn.transmitted);
  fields("slack_s", dcn.slack);
  fields("stall_s", dcn.stall);
  fields("observed_s", dcn.observed);
  fields("required_Gbps", dcn.required, gigabytes_per_second(1.0 / 8));
}

template <class Fields>
void list(Fields& fields, StepFigures& step) {
  fields("name", step.name);
  fields("collective", step.collective);
  if (fields.has(step.repeat.has_value(), "repeat")) fields("repeat", step.repeat);
  if (fields.has(!step.loop.empty(), "loop")) fields("loop", step.loop);
  fields("groups", step.groups);
  fields("group_size", step.group_size);
  if (fields.has(!step.algorithm.empty(), "algorithm")) {
    fields("algorithm", step.algorithm);
    fields("selected", step.selected);
    fields("settings", step.settings);
  }
  if (fields.has(!step.rule.empty(), "rule")) fields("rule", step.rule);
  if (fields.has(step.size.has_value(), "size_bytes")) fields("size_bytes", step.size);
  fields("start_s", step.start);
  fields("finish_s", step.finish);
  fields("time_s", step.time);
  fields("messages", step.messages);
  fields("bytes_sent", step.bytes_sent);
  fields("dcn", step.dcn);
  if (!fields.has(!step.group.empty(), "group")) return;
  fields("group", step.group);
  fields("calls", step.times);
  fields("transfer_s", step.transfer);
  fields("waiting_s", step.waiting);
}

template <class Fields>
void list(Fields& fields, ByParallelism& times) {
  for (const Parallelism kind : all_values<Parallelism>()) fields(name_of(kind).c_str(), times[kind]);
}

template <class Fields>
void list_split(Fields& fields, TimeSplit& split) {
  fields("compute_s", split.compute);
  fields("bubble_s", split.bubble);
  fields("exposed_s", split.exposed);
}

template <class Fields>
void list(Fields& fields, StageFigures& stage) {
  fields("layers", stage.layers);
  fields("memory_bytes", stage.memory);
  list_split(fields, stage);
}

template <class Fields>
void list(Fields& fields, TrainingFigures& training) {
  fields("model", training.model);
  fields("parameters", training.parameters);
  fields("layout", training.layout);
  fields("data_parallel", training.data_parallel);
  fields("microbatches", training.microbatches);
  fields("tokens_per_s", training.tokens_per_second);
  fields("mfu", training.mfu);
  fields("memory_bytes", training.memory);
  list_split(fields, training);
  if (fields.has(!training.stages.empty(), "stages")) fields("stages", training.stages);
}

template <class Fields>
void list(Fields& fields, SummaFigures& summa) {
  fields("grid", summa.grid);
  fields("tiles", summa.tiles);
  fields("tile_size", summa.tile_size);
  fields("nonzero_tiles", summa.nonzero_tiles);
  fields("products", summa.products);
  fields("requests", summa.requests);
  fields("tile_transfers", summa.tile_transfers);
  fields("surplus_transfers", summa.surplus_transfers);
  fields("extra_hop_share", summa.extra_hop_share);
  fields("computing_s", summa.computing);
  fields("exposed_communication_s", summa.exposed_communication);
}

template <class Fields>
void list(Fields& fields, TraceCallFigures& call) {
  fields("collective", call.collective);
  fields("group_size", call.group_size);
  fields("size_bytes", call.size);
  fields("calls", call.calls);
  fields("recorded_transfer_s", call.recorded_transfer);
  fields("simulated_transfer_s", call.simulated_transfer);
}

template <class Fields>
void list(Fields& fields, TraceFigures& trace) {
  fields("format", trace.format);
  fields("recorded_ranks", trace.recorded_ranks);
  fields("steps", trace.steps);
  fields("recorded_s", trace.recorded);
  fields("collectives", trace.collectives);
  fields("collective_bytes", trace.collective_bytes);
  fields("recorded_transfer_s", trace.recorded_transfer);
  fields("simulated_transfer_s", trace.simulated_transfer);
  fields("recorded_waiting_s", trace.recorded_waiting);
  fields("simulated_waiting_s", trace.simulated_waiting);
  fields("unsimulated_s", trace.unsimulated);
  fields("straggler_rank", trace.straggler);
  fields("wait_for_straggler_s", trace.wait_for_straggler);
  fields("calls", trace.calls);
}

template <class Fields>
void list_figures(Fields& fields, Result& result) {
  fields("iterations", result.iterations);
  fields("timing", result.timing);
  fields("engine", result.engine);
  fields("delivery_s", result.delivery);
  fields("time_s", result.time);
  // Results that were stored before there were ranges lack them.
  if (fields.has(true, "time_low_s")) {
    fields("time_low_s", result.time_low);
    fields("time_high_s", result.time_high);
  }
  if (fields.has(result.residual != 1, "residual")) fields("residual", result.residual);
  fields("algbw_GBps", result.algbw, gigabytes_per_second(1));
  fields("busbw_GBps", result.busbw, gigabytes_per_second(1));
  fields("messages", result.messages);
  fields("bytes_sent", result.bytes_sent);
  fields("bytes_by_tier", result.bytes_by_tier);
  fields("imbalance", result.imbalance);
  fields("busiest_links", result.busiest_links);
  if (fields.has(result.thread_blocks.has_value(), "thread_blocks")) fields("thread_blocks", result.thread_blocks);
  if (fields.has(result.summa.has_value(), "summa")) fields("summa", result.summa);
  if (fields.has(result.training.has_value(), "training")) fields("training", result.training);
  if (fields.has(!result.steps.empty(), "steps")) {
    fields("steps", result.steps);
    fields("dcn_stall_s", result.dcn_stall);
  }
  if (fields.has(result.workload.has_value(), "workload")) fields("workload", result.workload);
  if (!fields.has(!result.per_rank.empty(), "per_rank")) return;
  fields("phases", result.phases);
  fields("per_rank", result.per_rank);
  fields("traffic", result.traffic);
}

template <class Fields>
void list(Fields& fields, Result& result) {
  fields("platform", result.platform);
  fields("nodes", result.nodes);
  fields("ranks", result.ranks);
  fields("library", result.library);
  fields("collective", result.collective);
  fields("algorithm", result.algorithm);
  fields("selected", result.selected);
  fields("settings", result.settings);
  fields("swept", result.swept);
  if (fields.has(result.size || result.verified || result.selected, "size_bytes")) {
    fields("size_bytes", result.size);
    fields("count", result.count);
    fields("send_buffer_bytes", result.send_buffer);
    fields("recv_buffer_bytes", result.recv_buffer);
  }
  if (fields.has(!result.rule.empty(), "rule")) fields("rule", result.rule);
  if (fields.has(!result.warnings.empty(), "warning")) fields("warning", result.warnings);
  if (fields.has(result.verified.has_value(), "verified")) fields("verified", result.verified);
  if (fields.has(result.time.has_value(), "time_s")) list_figures(fields, result);
  if (fields.has(result.status == Status::skipped, "skipped")) {
    fields("skipped", result.cause);
    result.status = Status::skipped;
  } else if (fields.has(!result.is_done(), "error")) {
    fields("error", result.cause);
    fields("error_kind", result.status);
  }
}

template <class T>
using Named = std::vector<std::pair<std::string, T>>;

class FieldWriter {
 public:
  template <class T>
  static Json encode(T& value) {
    if constexpr (NamedEnum<T>) {
      return name_of(value);
    } else if constexpr (std::is_class_v<T> && !std::is_same_v<T, std::string>) {
      FieldWriter writer;
      list(writer, value);
      return std::move(writer.object_);
    } else {
      return value;
    }
  }
  template <class Number, class Unit>
  static Json encode(Quantity<Number, Unit>& value) {
    return value.value();
  }
  template <class T>
  static Json encode(std::optional<T>& value) {
    return value ? encode(*value) : Json();
  }
  template <class T>
  static Json encode(std::vector<T>& items) {
    Json array = Json::array();
    for (T& item : items) array.push_back(encode(item));
    return array;
  }
  template <class T>
  static Json encode(Named<T>& entries) {
    Json object = Json::object();
    for (auto& entry : entries) object[entry.first] = encode(entry.second);
    return object;
  }
  static Json encode(std::vector<std::string>& lines) { return join(lines, "\n"); }
  static Json encode(Settings& settings) { return to_json(std::as_const(settings)); }

  static bool has(bool is_set, const char* /*key*/) { return is_set; }
  template <class T>
  void operator()(const char* key, T& value) {
    object_[key] = encode(value);
  }
  void operator()(const char* key, std::optional<Rate> rate, Rate unit) {
    object_[key] = rate ? Json(*rate / unit) : Json();
  }

 private:
  Json object_ = Json::object();
};

class FieldReader {
 public:
  explicit FieldReader(const Json& object) : object_(object) {}

  template <class T>
  static void decode(const Json& json, T& value) {
    if constexpr (NamedEnum<T>) {
      value = as::choice<T>("name").parse(Value::scalar(json.get<std::string>()));
    } else if constexpr (std::is_class_v<T> && !std::is_same_v<T, std::string>) {
      FieldReader reader(json);
      list(reader, value);
    } else {
      json.get_to(value);
    }
  }
  template <class Number, class Unit>
  static void decode(const Json& json, Quantity<Number, Unit>& value) {
    value = Quantity<Number, Unit>(json.get<Number>());
  }
  template <class T>
  static void decode(const Json& json, std::optional<T>& value) {
    decode(json, value.emplace());
  }
  template <class T>
  static void decode(const Json& json, std::vector<T>& items) {
    for (const Json& item : json) decode(item, items.emplace_back());
  }
  template <class T>
  static void decode(const Json& json, Named<T>& entries) {
    for (const auto& item : json.items()) decode(item.value(), entries.emplace_back(item.key(), T()).second);
  }
  static void decode(const Json& json, std::vector<std::string>& lines) {
    std::istringstream text(json.get<std::string>());
    for (std::string line; std::getline(text, line);) lines.push_back(line);
  }
  static void decode(const Json& json, Settings& settings) {
    for (const auto& item : json.items())
      settings[item.key()] =
          item.value().is_string() ? Setting(item.value().get<std::string>()) : item.value().get<int64_t>();
  }

  bool has(bool /*is_set*/, const char* key) const { return object_.contains(key); }
  // JSON writes what is not finite as null.
  template <class T>
  void operator()(const char* key, T& value) const {
    if (const Json& field = object_.at(key); !field.is_null()) decode(field, value);
  }
  void operator()(const char* key, std::optional<Rate>& rate, Rate unit) const {
    if (const Json& field = object_.at(key); !field.is_null()) rate = unit * field.get<double>();
  }

 private:
  const Json& object_;
};

}  // namespace

// The lists of fields serve reading too, and so take records that they may change.
Json to_json(const Result& result) {
  Result copy = result;
  return FieldWriter::encode(copy);
}

Json to_json(const LinkUse& link) {
  LinkUse copy = link;
  return FieldWriter::encode(copy);
}

Json to_json(const std::vector<Result>& results) {
  Json array = Json::array();
  for (const Result& result : results) array.push_back(to_json(result));
  return array;
}

Json to_json(const Settings& settings) {
  Json object = Json::object();
  for (const auto& entry : settings) std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
  return object;
}

Result result_from_json(const Json& json) {
  try {
    Result result;
    FieldReader::decode(json, result);
    return result;
  } catch (const Json::exception& error) {
    throw InputError(std::string("this is not a result of collsim's: ") + error.what());
  }
}

}  // namespace collsim
