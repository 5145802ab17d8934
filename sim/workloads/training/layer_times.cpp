#include "workloads/training/layer_times.hpp"

#include <fmt/core.h>

#include "core/files.hpp"
#include "core/keys.hpp"
#include "libraries/logs/table.hpp"
#include "schedule/call.hpp"

namespace collsim::training {

LayerTimes::LayerTimes(const Value& name) : path_(path_named_by(name)) {
  const std::optional<logs::Table> table = logs::table_with("forward_s", read_file(path_, name.where), path_);
  if (!table) throw InputError({path_}, "found no CSV header with forward_s, as a table of layer times has");
  for (const char* title : {"micro_batch_sequences", "tensor_parallel", "part", "backward_s"})
    if (!table->column(title)) throw InputError(table->where, fmt::format("the table needs a column '{}'", title));
  const Type<int> positive = as::integer(1, max_ranks);
  for (const logs::Record& record : table->records) {
    const auto cell = [&](const char* title) { return table->cell(record, title); };
    const std::tuple key(lower_case(cell("model").text), positive.parse(cell("micro_batch_sequences")),
                         positive.parse(cell("tensor_parallel")), as::choice<Part>("part").parse(cell("part")));
    if (!rows_.try_emplace(key, Times{table->seconds(record, "forward_s"), table->seconds(record, "backward_s")})
             .second)
      throw InputError({path_, record.line},
                       "an earlier row has the same model, micro_batch_sequences, tensor_parallel and part");
  }
}

LayerTimes::Times LayerTimes::of(Part part, const std::string& model, int micro_batch, int tensor) const {
  for (const std::string& name : {lower_case(model), std::string()}) {
    if (!rows_.contains({name, micro_batch, tensor, Part::layer})) continue;
    const auto row = rows_.find({name, micro_batch, tensor, part});
    return row == rows_.end() ? Times() : row->second;
  }
  throw NotApplicable(
      fmt::format("{} has no transformer_layer of {} with micro_batch_sequences {} and tensor_parallel {}", path_,
                  model, micro_batch, tensor));
}

}  // namespace collsim::training
