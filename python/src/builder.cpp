// Builder trusts its callers, so everything that Python hands it is checked here first.
#include <fmt/core.h>

#include <array>
#include <memory>
#include <set>

#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"
#include "bindings.hpp"

/// A Range is Python's range, with a step of 1.
template <>
struct pybind11::detail::type_caster<collsim::Range> {
  PYBIND11_TYPE_CASTER(collsim::Range, const_name("range"));

  bool load(handle source, bool /*convert*/) {
    if (!PyRange_Check(source.ptr())) return false;
    static PyObject* const start = PyUnicode_InternFromString("start");
    static PyObject* const stop = PyUnicode_InternFromString("stop");
    static PyObject* const step = PyUnicode_InternFromString("step");
    if (field(source.ptr(), step) != 1) throw value_error("a range of elements needs a step of 1");
    value = {field(source.ptr(), start), field(source.ptr(), stop)};
    return true;
  }

  static handle cast(collsim::Range range, return_value_policy /*policy*/, handle /*parent*/) {
    return handle(reinterpret_cast<PyObject*>(&PyRange_Type))(range.begin, range.end).release();
  }

 private:
  // By the C API, since an algorithm passes a range with every message.
  static collsim::Count field(PyObject* range, PyObject* key) {
    PyObject* number = PyObject_GetAttr(range, key);
    const collsim::Count count = PyLong_AsLongLong(number);
    Py_DecRef(number);
    if (count == -1 && PyErr_Occurred()) throw error_already_set();
    return count;
  }
};

namespace collsim::python {
namespace {

constexpr Count most_elements = Count{1} << 50;

void require_rank(Rank rank, int ranks) {
  if (rank < 0 || rank >= ranks)
    throw CheckError(fmt::format("there is no rank {}; the ranks are 0 to {}", rank, ranks - 1));
}

void require_count(Count count) {
  if (count < 0 || count > most_elements) throw CheckError(fmt::format("a buffer cannot have {} elements", count));
}

Span part_of(const Span& span, Range part) {
  if (part.begin < 0 || part.end < part.begin || part.end > span.count)
    throw CheckError(fmt::format("{} has {} elements, so range({}, {}) is no part of it", to_string(span), span.count,
                                 part.begin, part.end));
  return span[part];
}

Span slice_of(const Span& span, const py::slice& slice) {
  py::ssize_t start = 0;
  py::ssize_t stop = 0;
  py::ssize_t step = 0;
  py::ssize_t length = 0;
  if (!slice.compute(span.count, &start, &stop, &step, &length)) throw py::error_already_set();
  if (step != 1) throw py::value_error("a slice of a span needs a step of 1");
  return span[{start, start + length}];
}

/// Python may keep this after its algorithm has returned, when the schedule is gone; `is_building` then says so.
class GuardedBuilder {
 public:
  GuardedBuilder(std::shared_ptr<Builder> builder, Problem problem, std::weak_ptr<void> is_building)
      : builder_(std::move(builder)), problem_(std::move(problem)), is_building_(std::move(is_building)) {}

  Builder& get() const {
    if (is_building_.expired()) throw InputError("a builder can be used only until its algorithm returns");
    return *builder_;
  }
  const Problem& problem() const { return problem_; }

  Rank rank(Rank given) const {
    require_rank(given, problem_.call.ranks);
    return given;
  }
  Span span(const Span& given) const {
    require_rank(given.rank, get().schedule().call.ranks);
    return given;
  }
  Span work(Rank given, Range range) const { return part_of(get().work(rank(given)), range); }

  /// Calls Python now, and not when the builder first needs a span.
  Vector vector(const py::function& span_of, int ranks) const {
    std::vector<Span> spans;
    spans.reserve(ranks);
    for (Rank r = 0; r < ranks; ++r) {
      const py::object given = span_of(r);
      if (!py::isinstance<Span>(given)) throw py::type_error("a vector is a function from a rank to a span");
      spans.push_back(span(given.cast<Span>()));
    }
    return [spans](Rank r) { return spans[r]; };
  }

  GuardedBuilder subgroup(const std::vector<Rank>& members, const std::string& collective, Count count, Rank root,
                          const py::function& input, const py::function& output) const {
    for (const Rank member : members) rank(member);
    if (members.empty() || std::set(members.begin(), members.end()).size() != members.size())
      throw CheckError("a subgroup needs at least one rank, and each of them once");
    const Call call{.collective = as::collective().parse(Value::scalar(collective)),
                    .ranks = static_cast<int>(members.size()),
                    .count = count,
                    .element = problem_.call.element,
                    .root = root,
                    .has_integers = problem_.call.has_integers};
    if (call.collective == Collective::summa) throw InputError("a subgroup cannot run a matrix product");
    require_count(count);
    require_rank(root, call.ranks);
    Builder part = get().subgroup(members, call, vector(input, call.ranks), vector(output, call.ranks));
    return {std::make_shared<Builder>(std::move(part)), problem_.among(members, call), is_building_};
  }

  void run(const std::string& name, const py::kwargs& settings) const {
    const Collective collective = problem_.call.collective;
    const Algorithm* algorithm = find_algorithm(collective, name);
    if (!algorithm)
      throw InputError(fmt::format("{} has no algorithm '{}'; {}", name_of(collective), name,
                                   suggestion(name, algorithm_names(collective))));
    Problem problem = problem_;
    problem.settings.clear();
    for (const auto& [key, setting] : settings) {
      Value value = Value::scalar(py::str(setting));
      value.key = py::str(key);
      const Parameter* parameter = algorithm->parameter(value.key);
      if (!parameter) throw InputError(unknown_parameter(value.key, *algorithm));
      problem.settings[parameter->name] = parameter->type.parse(value);
    }
    make_plan(*algorithm, std::move(problem)).build(get());
  }

 private:
  std::shared_ptr<Builder> builder_;
  Problem problem_;
  std::weak_ptr<void> is_building_;
};

using Self = const GuardedBuilder&;
using namespace py::literals;

void copy_pieces(Self b, const Span& source, const Span& target, const std::vector<std::array<Count, 3>>& given) {
  std::vector<Piece> pieces;
  for (const auto& [from, to, count] : given) {
    for (const Count number : {from, to, count}) require_count(number);
    part_of(source, {from, from + count});
    part_of(target, {to, to + count});
    pieces.push_back({from, to, count});
  }
  b.get().copy(b.span(source), b.span(target), pieces);
}

void reduce_into(Self b, const Span& source, const Span& addend, const Span& target) {
  if (addend.rank != target.rank || addend.count != target.count)
    throw CheckError(fmt::format("the addend ({}) needs the rank and the length of the target ({})", to_string(addend),
                                 to_string(target)));
  b.get().reduce(b.span(source), addend, b.span(target));
}

py::cpp_function scratch(Self b, Count count) {
  require_count(count);
  require_count(b.get().schedule().scratch_count + count);
  return [vector = b.get().scratch(count), ranks = b.get().size()](Rank rank) {
    require_rank(rank, ranks);
    return vector(rank);
  };
}

void cut_into(Self b, const std::vector<Range>& blocks) {
  std::vector<Count> sizes;
  sizes.reserve(blocks.size());
  for (const Range block : blocks) sizes.push_back(block.size());
  if (sizes.empty() || b.get().schedule().phases.empty())
    throw CheckError("cut_into() needs at least one block, and a round before it");
  b.get().cut_into(Blocks(sizes));
}

void bind_places(py::class_<GuardedBuilder>& builder) {
  builder
      .def_property_readonly(
          "problem", [](Self b) { return b.problem(); }, "The call, its machine and settings.")
      .def_property_readonly(
          "size", [](Self b) { return b.problem().call.ranks; }, "The number of ranks.")
      .def_property_readonly(
          "count", [](Self b) { return b.problem().call.count; }, "The call's count of elements.")
      .def_property_readonly(
          "root", [](Self b) { return b.problem().call.root; }, "The root's rank.")
      .def_property_readonly(
          "ranks",
          [](Self b) {
            return Range{0, b.problem().call.ranks};
          },
          "range(size)")
      .def(
          "next", [](Self b, Rank rank, int distance) { return b.get().next(rank, distance); }, "rank"_a,
          "distance"_a = 1, "The rank that many places further round the ring.")
      .def(
          "from_root", [](Self b, int position) { return b.get().from_root(position); }, "position"_a,
          "The rank that stands that many places after the root.")
      .def(
          "position_of", [](Self b, Rank rank) { return b.get().position_of(rank); }, "rank"_a,
          "How many places after the root a rank stands.")
      .def(
          "job_rank", [](Self b, Rank rank) { return b.get().job_rank(b.rank(rank)); }, "rank"_a,
          "A subgroup's rank as the whole job numbers it.")
      .def(
          "input", [](Self b, Rank rank) { return b.get().input(b.rank(rank)); }, "rank"_a, "A rank's input buffer.")
      .def(
          "output", [](Self b, Rank rank) { return b.get().output(b.rank(rank)); }, "rank"_a, "A rank's output buffer.")
      .def("scratch", scratch, "count"_a, "New scratch space on every rank, as a function from a rank to its span.")
      .def(
          "same_memory", [](Self b, const Span& x, const Span& y) { return b.get().same_memory(b.span(x), b.span(y)); },
          "a"_a, "b"_a, "Whether two spans start at one address, as in an in-place call.")
      .def(
          "sent_block", [](Self b, Rank src, Rank dst) { return b.get().call().sent_block(b.rank(src), b.rank(dst)); },
          "src"_a, "dst"_a, "Where the data that src has for dst lies in the input of src.")
      .def(
          "received_block",
          [](Self b, Rank src, Rank dst) { return b.get().call().received_block(b.rank(src), b.rank(dst)); }, "src"_a,
          "dst"_a, "Where the data that src has for dst belongs in the output of dst.")
      .def(
          "work", [](Self b, Rank rank) { return b.get().work(b.rank(rank)); }, "rank"_a,
          "A rank's working vector, on which copy() and reduce() with ranks act: at first its output.")
      .def(
          "work_in", [](Self b, const py::function& vector) { b.get().work_in(b.vector(vector, b.get().size())); },
          "vector"_a, "Sets the working vector, by a function from a rank to its span.")
      .def(
          "work_on_copy_of_input", [](Self b) { b.get().work_on_copy_of_input(); },
          "Each rank copies its input to its output, or to scratch if that is too short, and works there.");
}

void bind_operations(py::class_<GuardedBuilder>& builder) {
  builder
      .def(
          "round", [](Self b, const std::string& phase) { b.get().round(phase); }, "phase"_a,
          "Starts a round, in the phase of that name. A rank starts its operations of a round together, once those "
          "of its last are complete.")
      .def(
          "fix_phase", [](Self b, const std::string& phase) { b.get().fix_phase(phase); }, "phase"_a,
          "Puts all later rounds into one phase, whatever they call theirs.")
      .def("cut_into", cut_into, "blocks"_a, "Reports how this phase cuts the vector, for `imbalance.block`.")
      .def(
          "copy", [](Self b, Rank src, Rank dst, Range part) { b.get().copy(b.work(src, part), b.work(dst, part)); },
          "src"_a, "dst"_a, "elements"_a, "Sends a range of the working vector from one rank to another.")
      .def(
          "copy", [](Self b, const Span& source, const Span& target) { b.get().copy(b.span(source), b.span(target)); },
          "source"_a, "target"_a, "A message, or a local copy if both spans are on one rank.")
      .def("copy", copy_pieces, "source"_a, "target"_a, "pieces"_a,
           "One message of several pieces, each (start in source, start in target, count).")
      .def(
          "replace",
          [](Self b, const Span& source, const Span& target) { b.get().replace(b.span(source), b.span(target)); },
          "source"_a, "target"_a, "A copy onto data that the receiver is sending in the same round.")
      .def(
          "reduce",
          [](Self b, Rank src, Rank dst, Range part) { b.get().reduce(b.work(src, part), b.work(dst, part)); }, "src"_a,
          "dst"_a, "elements"_a, "Adds a range of one rank's working vector to that of another.")
      .def(
          "reduce", [](Self b, const Span& source, const Span& target) { reduce_into(b, source, target, target); },
          "source"_a, "target"_a, "target += source, once the receiver's sends of this round have left.")
      .def("reduce", reduce_into, "source"_a, "addend"_a, "target"_a, "target = source + addend")
      .def(
          "signal", [](Self b, Rank src, Rank dst) { b.get().signal(b.rank(src), b.rank(dst)); }, "src"_a, "dst"_a,
          "A message without data.")
      .def("subgroup", &GuardedBuilder::subgroup, "members"_a, "collective"_a, py::kw_only(), "count"_a, "root"_a = 0,
           "input"_a, "output"_a,
           "A builder for a collective within this one. Its rank i is members[i]; input and output take its ranks.")
      .def("run", &GuardedBuilder::run, "algorithm"_a,
           "Lets the algorithm of that name, with these settings, write this builder's collective.");
}

void bind_problem(py::module_& module) {
  using P = const Problem&;
  py::class_<Problem>(module, "Problem", "A call to be made, and where. Conditions are functions of it.")
      .def_property_readonly(
          "size", [](P p) { return p.call.ranks; }, "The number of ranks.")
      .def_property_readonly(
          "count", [](P p) { return p.call.count; }, "The call's count of elements.")
      .def_property_readonly(
          "root", [](P p) { return p.call.root; }, "The root's rank.")
      .def_property_readonly(
          "element_bytes", [](P p) { return p.call.element.value(); }, "The size of an element.")
      .def_property_readonly(
          "in_place", [](P p) { return p.call.in_place(); }, "Whether any rank's buffers overlap.")
      .def_property_readonly(
          "uneven", [](P p) { return p.call.uneven != nullptr; }, "Whether blocks differ in length.")
      .def_property_readonly(
          "nodes", [](P p) { return p.machine.groups_by(&Slot::node); }, "The ranks of each node.")
      .def_property_readonly(
          "settings", [](P p) { return std::map<std::string, Setting>(p.settings); }, "The parameters' values.");
}

}  // namespace

void bind_builder(py::module_& module) {
  py::class_<Span>(module, "Span", "Consecutive elements of one rank's buffer. A range or a slice takes a part of it.")
      .def_readonly("rank", &Span::rank, "As the whole job numbers it.")
      .def_readonly("offset", &Span::offset, "Its first element's place in the buffer.")
      .def_readonly("count", &Span::count, "The number of its elements.")
      .def("__len__", [](const Span& span) { return span.count; })
      .def("__getitem__", part_of)
      .def("__getitem__", slice_of)
      .def("__repr__", [](const Span& span) { return "<" + to_string(span) + ">"; });
  bind_problem(module);
  py::class_<GuardedBuilder> builder(module, "Builder", "What an algorithm writes its schedule with, round by round.");
  bind_places(builder);
  bind_operations(builder);
  module.def(
      "split_evenly",
      [](Count count, int parts) {
        if (count < 0 || parts < 1) throw py::value_error("split_evenly() needs a count from 0, and at least one part");
        const Blocks blocks = split_evenly(count, parts);
        std::vector<Range> ranges(parts);
        for (int i = 0; i < parts; ++i) ranges[i] = blocks[i];
        return ranges;
      },
      "count"_a, "parts"_a, "Cuts range(count) into a list of ranges. The first count % parts take one element more.");
}

void build_with(py::handle function, Builder& builder, const Problem& problem) {
  const auto is_building = std::make_shared<bool>();
  // A pointer without an owner, since the caller owns this builder.
  function(GuardedBuilder({std::shared_ptr<void>(), &builder}, problem, is_building));
}

}  // namespace collsim::python
