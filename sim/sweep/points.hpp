#pragma once

#include <memory>

#include "algorithms/algorithm.hpp"
#include "sweep/document.hpp"
#include "workloads/request.hpp"
#include "workloads/workload.hpp"

namespace collsim {

/// One run of a sweep, with its names looked up.
struct Point {
  Scenario scenario;
  Swept swept;
  std::shared_ptr<const PlatformSpec> platform;
  Library library = Library::mpich;
  std::string algorithm_name;            ///< or that of a schedule's file; empty for a program
  const Algorithm* algorithm = nullptr;  ///< null also if only another collective of the sweep has that name
  Settings settings;                     ///< those that were given
  Workload workload = algorithm_work;
};

/// Every point of a scenario, in order and without repeats. Throws InputError if any is unusable as written.
std::vector<Point> read_points(const ScenarioSource& source);
/// The same, for cases that have been read.
std::vector<Point> points_of(const std::vector<SweepCase>& cases);

}  // namespace collsim
