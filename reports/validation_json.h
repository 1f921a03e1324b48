// The counts of a validation, inside other JSON.
#pragma once

#include "reports/finding_json.h"
#include "reports/validation.h"

namespace assay {

void to_json(Json& json, const StepCounts& counts);
void from_json(const Json& json, StepCounts& counts);

}  // namespace assay
