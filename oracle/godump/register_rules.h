// What a Go tree's opGen.go says of one machine's registers: their names, those for arguments, and each op's demands.
#pragma once

#include "oracle/godump/package_facts.h"

namespace assay::godump {

struct RegisterRules {
  using Mask = uint64_t;
  struct Demands {
    std::map<size_t, Mask> inputs, outputs;  // By argument, and by result.
    Mask clobbers = 0;
    std::vector<size_t> clobbered_arguments;
    bool clobbers_flags = false, result_in_arg0 = false, result_not_in_args = false;
    bool is_fixed = false;  // It names a register that nothing else uses.
  };

  // `machine` is as in NAMEOps.go.
  RegisterRules(std::string_view op_gen, std::string_view machine);

  std::vector<std::string> names;             // By bit of a mask.
  std::vector<std::string> integers, floats;  // For arguments and results, in order.
  ByName<Demands> ops;                        // Of the machine.
};

}  // namespace assay::godump
