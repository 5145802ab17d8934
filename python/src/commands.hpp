#pragma once

#include <optional>
#include <string>
#include <vector>

// What the package asks of the library. Each takes the arguments of the subcommand of its name, and answers in JSON.
namespace collsim::python {

using Arguments = std::vector<std::string>;

/// Throws if a schedule is wrong, or if no point has finished.
std::string run_json(const Arguments& arguments, bool check, bool replay, bool detail, int jobs);
std::string explain_json(const Arguments& arguments, int jobs);
std::string tune_json(const Arguments& arguments, double tolerance, double uncertainty,
                      const std::vector<std::string>& across, int jobs);
std::string compare_json(const Arguments& arguments, int jobs);
std::string diagnose_json(const Arguments& arguments, int jobs);
/// Writes the platform to `output`, unless that is empty.
std::string calibrate_json(const Arguments& arguments, const std::string& output, int jobs);
/// Of the point with that number, or of the only one. A wrong schedule is described like any other.
std::string schedule_json(const Arguments& arguments, std::optional<size_t> point);

// These render the JSON above for people.
std::string table_of_results(const std::string& results);
std::string page_of_results(const Arguments& arguments, const std::vector<size_t>& points, const std::string& results);
std::string page_of_tables(const std::string& tables, const std::vector<std::string>& warnings);
std::string page_of_comparison(const std::string& comparison, const std::vector<std::string>& warnings);

/// A number, a size, a time or a rate as a scenario writes it, in bytes and seconds; nothing for any other text.
std::optional<double> number_in(const std::string& text);

}  // namespace collsim::python
