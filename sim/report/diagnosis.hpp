#pragma once

#include "diagnosis/diagnosis.hpp"
#include "report/formats.hpp"

namespace collsim {

Json to_json(const Diagnosis& diagnosis);

/// As the text of a whole file. CSV has a row for each run.
std::string render_diagnosis(const Diagnosis& diagnosis, Format format);

/// What the HTML page draws: the verdict, the tables, and the curves of the worst runs.
Json diagnosis_page_data(const Diagnosis& diagnosis);

}  // namespace collsim
