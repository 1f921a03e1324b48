// Tells apart variables in memory that have one name, as those of a function that is inlined twice do.
#pragma once

#include <span>

#include "oracle/godump/dump.h"
#include "oracle/godump/package_facts.h"

namespace assay::godump {

// Renames each `name#1`, `name#2` and so on, wherever it is certain which is meant. Other mentions stay as they are.
void separate_namesakes(std::span<const PackageFacts::Declared> namesakes, std::span<Dump> dumps);

}  // namespace assay::godump
