#include "case.hpp"

#include <filesystem>

#include "core/files.hpp"
#include "core/yaml.hpp"

namespace collsim::validation {
namespace {

Fold parse_fold(const Value& value) {
  Fold fold;
  Keys keys;
  keys.add("fit", fold.fit, as::list_of(as::unread()), "The logs to fit on; without them, the platform is as it ships");
  keys.add("predict", fold.predict, as::list_of(as::unread()), "The logs to predict");
  keys.read(value);
  if (fold.predict.empty()) value.fail("the fold needs logs to 'predict'");
  return fold;
}

FigureSpec parse_figure(const Value& value) {
  FigureSpec figure;
  Keys keys;
  keys.add("name", figure.name, as::text(), "What is predicted");
  keys.add("measure", figure.measure, as::choice<Measure>("measure"), "What the figure is");
  keys.add("files", figure.files, as::list_of(as::text()), "Parts of the paths of the logs that count");
  keys.add("only", figure.only, as::unread(), "The rows that count");
  keys.add("target_percent", figure.target, as::number(0, 100), "The most that it should be");
  keys.read(value);
  if (figure.name.empty()) value.fail("the figure needs a 'name'");
  return figure;
}

}  // namespace

Case read_case(const std::string& path) {
  Case read{std::filesystem::path(path).stem().string()};
  Keys keys;
  keys.add("title", read.title, as::text(), "The machine");
  keys.add("fitted_on", read.fitted_on, as::text(), "In a few words");
  keys.add("source", read.source, as::text(), "Who published the logs, and under what licence");
  keys.add("platform", read.platform, as::unread(), "The base");
  keys.add("folds", read.folds, as::list_of(Type<Fold>{"{fit, predict}", parse_fold}), "Their predictions are pooled");
  keys.add("figures", read.figures, as::list_of(Type<FigureSpec>{"a figure", parse_figure}), "The lines of the table");
  keys.add("site", read.site, as::text(), "Where the machine stands, if another case is from there too");
  keys.add("healthy", read.is_healthy, as::flag(), "Whether the logs are those of a cluster without a fault");
  const Value file = parse_yaml(read_file(path), {path});
  keys.read(file);
  for (const std::string key : {"title", "fitted_on", "source", "platform", "folds"})
    if (!file.find(key)) file.fail("the case needs '" + key + "'");
  if (read.site.empty()) read.site = read.title;
  return read;
}

}  // namespace collsim::validation
