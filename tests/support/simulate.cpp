#include "support/simulate.hpp"

#include "run/result_json.hpp"
#include "run/simulate.hpp"
#include "sweep/requests.hpp"

namespace collsim::test {

namespace {

std::vector<Request> requests_named_by(const std::string& arguments) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char c : arguments) {
    depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (c == ' ' && depth == 0)
      words.emplace_back();
    else
      words.back() += c;
  }
  std::erase(words, "");
  return requests_in(ScenarioSource::from_arguments(words));
}

}  // namespace

Request request_of(const std::string& arguments) { return requests_named_by(arguments).at(0); }

Json results_of(const std::string& arguments) {
  Json results = Json::array();
  for (const Request& request : requests_named_by(arguments))
    results.push_back(to_json(simulate(request, {.detail = true})));
  return results;
}

Json result_of(const std::string& arguments) {
  const Json results = results_of(arguments);
  REQUIRE(results.size() == 1);
  REQUIRE_MESSAGE(results[0].contains("time_s"), arguments, ": ", results[0].dump());
  return results[0];
}

double time_of(const std::string& arguments) { return result_of(arguments)["time_s"]; }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

std::string refusal_of(const std::string& arguments) {
  Json results;
  const std::string unreadable = error_of([&] { results = results_of(arguments); });
  return unreadable.empty() ? results[0].value("error", results[0].value("skipped", "")) : unreadable;
}

}  // namespace collsim::test
