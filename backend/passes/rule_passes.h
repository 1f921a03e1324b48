// Which pass runs which rules.
#pragma once

#include "backend/rewrite/rule_book.h"

namespace assay {

std::string_view first_pass_of(RuleSet set);  // Its name in pass_list.inc.

}  // namespace assay
