#pragma once

#include "core/json.hpp"
#include "report/text_table.hpp"
#include "workloads/result.hpp"

namespace collsim {

inline bool is_training(const Request& point) { return point.written.find("training") != nullptr; }
/// False if none of them has a time.
bool are_training_steps(const std::vector<Result>& results);

/// The fastest first, and last those without a time.
std::vector<Result> ranked(std::vector<Result> results);

/// Removes the skipped ones if they are so many that they would bury the others, and returns a note that sums them up.
std::string take_skipped(std::vector<Result>& results);

/// For a column of a swept key: TP for training.tensor_parallel.
std::string training_title(const std::string& key);

/// What a table shows of training steps after their time.
std::vector<Column> training_measures(const std::vector<Result>& results);

/// The step's calls, and with RunOptions::detail its stages.
std::string training_tables(const Result& result);

/// The figures of a point that has given a result, with its pipeline's activities.
TrainingFigures traced_training(const Request& point);

/// What the page draws of those points: each one's time split, and the pipelines of the fastest.
Json training_pictures(const std::vector<Request>& points, const std::vector<Result>& results, Json& notes);

}  // namespace collsim
