#include "schedule/collective.hpp"

namespace collsim {

Type<Collective> as::collective() {
  Type<Collective> type = choice<Collective>("collective");
  type.parse = [by_name = type.parse](const Value& value) {
    for (const Collective collective : all_values<Collective>())
      if (const char* alias = definition_of(collective).alias; *alias && same_name(value.text, alias))
        return collective;
    return by_name(value);
  };
  return type;
}

int blocks_in_size(Collective collective, int ranks) {
  const CollectiveDefinition& definition = definition_of(collective);
  return definition.input.has_block_per_rank || definition.output.has_block_per_rank ? ranks : 1;
}

double bus_factor(Collective collective, int ranks) {
  const int passes = definition_of(collective).bus_passes;
  return passes == 0 ? 1 : passes * ((ranks - 1.0) / ranks);
}

}  // namespace collsim
