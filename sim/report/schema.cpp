#include "report/schema.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "algorithms/registry.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "sweep/ranges.hpp"
#include "workloads/training/model.hpp"
#include "workloads/workload.hpp"

namespace collsim {
namespace {

using Fields = std::vector<Field>;

constexpr const char* open_type = "one of the suggestions, or another value";

Json reference_to(const std::string& definition) { return {{"$ref", "#/definitions/" + definition}}; }
Json array_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }

Field& field_named(Fields& fields, const std::string& path) { return *std::ranges::find(fields, path, &Field::path); }

// Every key gets one definition, which its nested and its dotted spellings share.
class SchemaWriter {
 public:
  explicit SchemaWriter(bool sweeps) : sweeps_(sweeps) {}

  std::string document(const std::string& title, const Fields& fields) {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}};
    schema.update(map_of(fields, ""));
    if (sweeps_) {
      Json& range = definitions_["range"] = {{"type", "object"}, {"required", {"from", "to"}}};
      for (const Field& field : range_fields()) range["properties"][field.path]["description"] = field.help;
      definitions_["cases"]["anyOf"] = Json::array({array_of({{"$ref", "#"}})});
    }
    schema["definitions"] = definitions_;
    return schema.dump(1) + "\n";
  }

 private:
  Json map_of(const Fields& fields, const std::string& prefix) {
    std::map<std::string, Field> keys;
    for (const Field& field : fields) {
      const size_t dot = field.path.find('.');
      Field& key = keys[field.path.substr(0, dot)];
      if (dot == std::string::npos)
        key = field;
      else
        key.hints.fields.emplace_back(field).path.erase(0, dot + 1);
    }
    Json properties = Json::object();
    for (const auto& [name, key] : keys) {
      properties[name] = reference_to(prefix + name);
      const Json nested = define(prefix + name, key);
      for (const auto& inner : nested.items()) properties[name + "." + inner.key()] = inner.value();
    }
    return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
  }

  // Returns the properties that a dotted key can reach through this one.
  Json define(const std::string& path, const Field& field) {
    Json forms = Json::array();
    if (!field.hints.fields.empty()) forms.push_back(map_of(field.hints.fields, path + "."));
    Json nested = forms.empty() || field.is_list ? Json::object() : forms[0]["properties"];
    if (!field.type.empty()) add_plain_forms(forms, field);
    if (field.is_list) forms = Json::array({array_of({{"anyOf", forms}})});
    if (sweeps_) forms.push_back(array_of(reference_to(path)));
    if (sweeps_ && !field.type.empty() && field.hints.words.empty()) forms.push_back(reference_to("range"));
    definitions_[path] = {{"anyOf", forms}};
    if (!field.help.empty()) definitions_[path]["description"] = field.help + " (" + field.type + ")";
    return nested;
  }

  static void add_plain_forms(Json& forms, const Field& field) {
    const Hints& hints = field.hints;
    if (hints.words == as::flag().hints.words) return forms.push_back({{"type", "boolean"}});
    if (!hints.words.empty()) forms.push_back({{"enum", hints.words}});
    if (hints.words.empty() && hints.fields.empty()) return forms.push_back(Json::object());
    if (hints.words.empty() || field.type == open_type) forms.push_back({{"type", {"string", "number"}}});
  }

  bool sweeps_;
  Json definitions_ = Json::object();
};

void suggest(Field& field, const std::vector<std::string>& words) {
  field.type = open_type;
  field.hints.words = words;
}

// A parameter's name may serve several algorithms, each with values of its own.
void describe_algorithms(Field& algorithm) {
  std::set<std::string> names{"all", "default"};
  std::map<std::string, std::pair<Field, std::set<std::string>>> parameters;
  for (const Algorithm& entry : registry()) {
    names.insert(entry.name);
    for (const Parameter& parameter : entry.parameters) {
      auto& [field, words] = parameters[parameter.name];
      if (field.path.empty()) field = {parameter.name, parameter.type.description, parameter.help};
      words.insert(parameter.type.hints.words.begin(), parameter.type.hints.words.end());
    }
  }
  algorithm.type = "a name, or a map";
  algorithm.hints.words.assign(names.begin(), names.end());
  Fields fields;
  for (auto& [name, parameter] : parameters) {
    if (!parameter.second.empty()) suggest(parameter.first, {parameter.second.begin(), parameter.second.end()});
    fields.push_back(parameter.first);
  }
  fields.push_back({"name", "a name", "See `collsim list algorithms`", false, algorithm.hints});
  algorithm.hints.fields = fields;
}

}  // namespace

Fields platform_fields() {
  Fields fields = fields_of<PlatformSpec>();
  suggest(field_named(fields, "base"), builtin_names("platform"));
  return fields;
}

Fields scenario_fields() {
  Fields fields = scenario_keys().fields();
  Field& platform = field_named(fields, "platform");
  suggest(platform, builtin_names("platform"));
  platform.hints.fields = platform_fields();
  suggest(field_named(fields, "training.model"), training::builtin_models());
  describe_algorithms(field_named(fields, "algorithm"));
  describe_algorithms(field_named(field_named(fields, "steps").hints.fields, "algorithm"));
  return fields;
}

std::string scenario_schema() { return SchemaWriter(true).document("collsim scenario", scenario_fields()); }

std::string platform_schema() { return SchemaWriter(false).document("collsim platform", platform_fields()); }

}  // namespace collsim
