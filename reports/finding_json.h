// The records of finding.h as JSON, and back. What `--json` prints is also what a campaign folder keeps.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "reports/finding.h"

namespace assay {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const RuleReference& rule);
void from_json(const Json& json, RuleReference& rule);
void to_json(Json& json, const Finding& finding);
void from_json(const Json& json, Finding& finding);     // Without the texts of its files.
void to_json(Json& json, const CheckReport& report);    // Without the rules and the histories.
void from_json(const Json& json, CheckReport& report);  // Only what add_counts adds.

std::string to_text(const Json& json, int indent);  // A line or lines. Bytes that are not UTF-8 are replaced.

}  // namespace assay
