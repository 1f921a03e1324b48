// A campaign in which libFuzzer or AFL++ chooses the inputs.
#pragma once

#include "fuzz/engines/driver/engine_programs.h"
#include "fuzz/engines/settings.h"
#include "fuzz/folder/resume.h"

namespace assay {

// The count is of the inputs that the engine runs. Whatever it keeps or fails on is also checked on every target, as it
// comes, and the report's functions and checks are those.
CheckReport run_engine_in_folder(Engine engine, FuzzTarget target, FolderRun run);

}  // namespace assay
