#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "algorithms/algorithm.hpp"

namespace collsim::python {

namespace py = pybind11;

/// Builder, Span, Problem and the ways to cut a vector.
void bind_builder(py::module_& module);

/// Calls a Python function with a builder, which it may use until it returns.
void build_with(py::handle function, Builder& builder, const Problem& problem);

}  // namespace collsim::python
