// The module collsim._core: errors, algorithms written in Python, and the commands.
#include <fmt/core.h>
#include <sys/prctl.h>

#include <csignal>

#include "algorithms/carrier.hpp"
#include "algorithms/registry.hpp"
#include "bindings.hpp"
#include "collsim.hpp"
#include "command.hpp"
#include "commands.hpp"
#include "core/files.hpp"
#include "core/parse.hpp"

namespace collsim::python {
namespace {

py::object error_class(const char* name) { return py::module_::import("collsim.errors").attr(name); }

// A message may quote bytes of a file that are not UTF-8.
void raise_as(const char* name, const std::exception& error) {
  const py::object text = py::bytes(error.what()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(error_class(name).ptr(), text.ptr());
}

void translate_to_python(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const NotApplicable& error) {
    raise_as("NotApplicable", error);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const CheckError& error) {
    raise_as("CheckError", error);
  }
}

// The library sorts a point's failures by the class of the exception.
template <class Function>
auto call_python(Function function) {
  try {
    return function();
  } catch (const py::error_already_set& error) {
    const std::string text = py::str(error.value());
    if (error.matches(error_class("NotApplicable"))) throw NotApplicable(text);
    if (error.matches(error_class("CheckError"))) throw CheckError(text);
    throw InputError(text);
  }
}

Collective collective_named(const std::string& name) { return as::collective().parse(Value::scalar(name)); }

// From a collsim.algorithms.Parameter.
Parameter parameter_of(py::handle given) {
  const auto name = given.attr("name").cast<std::string>();
  const auto kind = given.attr("kind").cast<std::string>();
  const py::object fallback = given.attr("default");
  if (kind == "size") return Parameter::size(name, Bytes(fallback.cast<int64_t>()), "");
  const py::object values = given.attr("values");
  if (kind == "word")
    return Parameter::one_of(name, values.cast<std::vector<std::string>>(), fallback.cast<std::string>(), "");
  return Parameter::integer(name, values.attr("start").cast<int>(), values.attr("stop").cast<int>() - 1,
                            fallback.cast<int>(), "");
}

// From a collsim.algorithms.Definition. The registry outlives the interpreter, so it never lets go of a function.
void add_definition(py::handle definition, py::object build, const py::dict& conditions) {
  Algorithm algorithm{.name = definition.attr("name").cast<std::string>(),
                      .collective = collective_named(definition.attr("collective").cast<std::string>()),
                      .description = definition.attr("description").cast<std::string>(),
                      .is_listed_alone = true,
                      .is_draft = true};
  for (const py::handle parameter : definition.attr("parameters"))
    algorithm.parameters.push_back(parameter_of(parameter));
  for (const auto& [text, holds] : conditions)
    algorithm.conditions.push_back({py::str(text), [test = holds.inc_ref()](const Problem& problem) {
                                      return call_python([&] { return test(Problem(problem)).cast<bool>(); });
                                    }});
  algorithm.build = carried([function = build.release()](Builder& builder, const Problem& problem) {
    call_python([&] { build_with(function, builder, problem); });
  });
  add_algorithm(std::move(algorithm));
}

// Returns the collective's usual name.
std::string vet_name(const std::string& collective_name, const std::string& name) {
  const Collective collective = collective_named(collective_name);
  if (collective == Collective::summa) throw InputError("an algorithm for summa can be written only in C++");
  if (find_algorithm(collective, name) || same_name(name, "all") || same_name(name, "default"))
    throw InputError(fmt::format("{} has a built-in algorithm '{}'; give yours another name, such as my_{}",
                                 name_of(collective), name, name));
  return name_of(collective);
}

int command_line(std::vector<std::string> words) {
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  return cli::run_command_line(static_cast<int>(argv.size()), argv.data());
}

}  // namespace
}  // namespace collsim::python

PYBIND11_MODULE(_core, module) {
  using namespace collsim::python;
  module.doc() = "The C++ library. Use it through the package collsim.";
  pybind11::register_local_exception_translator(translate_to_python);
  bind_builder(module);
  module.attr("version") = COLLSIM_VERSION;
  module.def("add_algorithm", add_definition)
      .def("vet_name", vet_name)
      .def("same_name", [](const std::string& a, const std::string& b) { return collsim::same_name(a, b); })
      .def("number_in", number_in)
      .def("bytes_in", [](const std::string& text) { return parse_size(collsim::Value::scalar(text)).value(); })
      .def("available_cores", collsim::available_cores)
      .def("die_with_parent", [] { prctl(PR_SET_PDEATHSIG, SIGKILL); })
      .def("note_as_input", [](const std::string& path) { collsim::read_file(path); })
      .def("command_line", command_line)
      .def("run", run_json)
      .def("explain", explain_json)
      .def("tune", tune_json)
      .def("compare", compare_json)
      .def("calibrate", calibrate_json)
      .def("diagnose", diagnose_json)
      .def("schedule", schedule_json)
      .def("table_of_results", table_of_results)
      .def("page_of_results", page_of_results)
      .def("page_of_tables", page_of_tables)
      .def("page_of_comparison", page_of_comparison);
}
