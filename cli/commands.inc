// The subcommands: ASSAY_COMMAND(name, what it does, an example). NAME.cpp defines make_NAME_command.

ASSAY_COMMAND(fuzz, "Generate random functions, compile them, and compare the code with the interpreter",
              "assay fuzz --time 60s --targets amd64,mips")
ASSAY_COMMAND(check, "Make the same checks on .ssa files, and test their run lines",
              "assay check corpus --rules try.rules")
ASSAY_COMMAND(reduce, "Shrink a failing .ssa file, while `check` or your own command still finds it interesting",
              "assay reduce big.ssa --rules try.rules -o small.ssa")
ASSAY_COMMAND(bisect, "Find the rule or pass, and the function, that make a command of yours fail",
              "assay bisect -- make test")
ASSAY_COMMAND(prove, "Prove rewrite rules, ours or a Go tree's, or refute them with a counterexample",
              "assay prove try.rules")
ASSAY_COMMAND(report, "Merge campaign folders, and mark each finding new, known or fixed",
              "assay report shard-* --baseline known.json --html report.html")
ASSAY_COMMAND(keep, "Turn a finding into a regression file", "assay keep assay-out/findings/cde61d1019")
ASSAY_COMMAND(mutate, "Break the built-in rules one at a time, and see how many of the mutants the fuzzer kills",
              "assay mutate --count 20 --time 2s")
ASSAY_COMMAND(validate, "Prove that each pass keeps the meaning of a function, or refute it with a run",
              "assay validate inc.ssa --target all --rules try.rules\n         assay validate before.ssa after.ssa")
ASSAY_COMMAND(gen, "Print random functions", "assay gen --seed 1 --count 3 --size 20")
ASSAY_COMMAND(compile, "Run the backend alone", "assay compile inc.ssa --target mips --stop-after lower")
ASSAY_COMMAND(run, "Make one call, interpreted unless a target is named", "assay run inc.ssa 'inc(41)'")
ASSAY_COMMAND(doctor, "Say whether every tool that Assay needs is there", "assay doctor")
ASSAY_COMMAND(completion, "Print a script that completes Assay's words in a shell", "source <(assay completion bash)")
