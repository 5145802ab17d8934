#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/null.h>
#include <yaml-cpp/stlemitter.h>

#include <filesystem>

#include "calibration/fit.hpp"
#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/spec.hpp"

namespace collsim {
namespace {

namespace fs = std::filesystem;

std::string path_seen_from(const fs::path& folder, const Value& name) {
  if (fs::path(name.text).is_absolute()) return name.text;
  const std::string path = fs::absolute(path_named_by(name)).lexically_normal().lexically_relative(folder).string();
  return is_builtin(path, "platform") ? "./" + path : path;
}

void emit_dotted(YAML::Emitter& out, const Value& map, const std::string& prefix, const fs::path& folder) {
  for (const Value& item : map.items) {
    const bool is_file =
        same_name(item.key, "simgrid") || (same_name(item.key, "base") && !is_builtin(item.text, "platform"));
    if (prefix.empty() && (same_name(item.key, "format") || same_name(item.key, "calibration"))) continue;
    if (item.is_map())
      emit_dotted(out, item, prefix + item.key + ".", folder);
    else
      emit_value(out << prefix + item.key, is_file ? Value::scalar(path_seen_from(folder, item)) : item);
  }
}

void emit_curves(YAML::Emitter& out, const char* key, const std::vector<Curve>& curves) {
  if (curves.empty()) return;
  out << key << YAML::BeginSeq;
  for (const Curve& curve : curves) {
    out << YAML::Flow << YAML::BeginMap;
    out << "library" << name_of(curve.library) << "collective" << name_of(curve.collective);
    if (!curve.algorithm.empty()) out << "algorithm" << curve.algorithm;
    out << "nodes" << curve.nodes << "ranks" << curve.ranks << "sizes" << YAML::BeginSeq;
    for (const Bytes size : curve.sizes) out << exact_text(size);
    out << YAML::EndSeq << "factors" << YAML::BeginSeq;
    for (const double factor : curve.factors) out << fmt::format("{:.3f}", factor);
    out << YAML::EndSeq << YAML::EndMap;
  }
  out << YAML::EndSeq;
}

void emit_record(YAML::Emitter& out, const CalibrationRecord& record) {
  std::vector<std::string> libraries;
  libraries.reserve(record.libraries.size());
  for (const Library library : record.libraries) libraries.push_back(name_of(library));
  out << "calibration" << YAML::BeginMap;
  if (record.scope != CalibrationScope::site) out << "scope" << name_of(record.scope);
  out << "logs" << YAML::Flow << record.logs;
  out << "libraries" << YAML::Flow << libraries;
  out << "min_nodes" << record.min_nodes << "max_nodes" << record.max_nodes;
  out << "min_size" << exact_text(record.min_size) << "max_size" << exact_text(record.max_size);
  out << "undetermined" << YAML::Flow << record.undetermined;
  if (record.error) out << "error" << fmt::format("{:.3f}", *record.error);
  if (record.slowdown) out << "slowdown" << fmt::format("{:.1f}", *record.slowdown);
  emit_curves(out, "residuals", record.residuals);
  emit_curves(out, "spreads", record.spreads);
  out << YAML::EndMap;
}

}  // namespace

std::string fitted_file(const Fit& fit, const std::string& path) {
  YAML::Emitter out;
  out << YAML::Comment("Written by `collsim calibrate`.") << YAML::BeginMap << "format" << 1;
  emit_dotted(out, fit.platform, "", fs::absolute(path).lexically_normal().parent_path());
  for (const FittedValue& value : fit.values) {
    out << value.key << value.text;
    if (!value.before.empty()) out << YAML::Comment("was " + value.before);
  }
  if (!fit.choices.items.empty()) {
    out << "software.choices" << YAML::BeginSeq;
    for (const Value& choice : fit.choices.items) emit_value(out, choice);
    out << YAML::EndSeq;
  }
  // Training steps say nothing new of single calls, so the record of the base stands.
  if (!fit.record.libraries.empty()) emit_record(out, fit.record);
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace collsim
