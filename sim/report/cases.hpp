#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"

namespace collsim {

struct Request;

/// The points of a sweep that answer one question, each with another algorithm.
struct Lineup {
  std::vector<size_t> points;
  std::vector<std::string> names;  ///< of their algorithms, with what tells them apart
};

/// For each result, the number of its job, counted from 0 in the order of first appearance. Results of one job differ
/// only in who does it, so that their times can be compared.
std::vector<size_t> job_numbers(const Json& results);

std::vector<Lineup> lineups_of(const std::vector<Request>& points, const Json& results);

/// Whether a swept key tells the rivals of a lineup apart.
bool names_a_rival(std::string_view key);

/// "ring, protocol ll"
std::string with_settings(std::string algorithm, const Json& settings);

/// "allreduce of 1 MiB on 8 ranks, platform ideal"
std::string question_of(const Json& result);

}  // namespace collsim
