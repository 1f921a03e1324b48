// The targets. ASSAY_TARGET(name) needs `const Target& assay::name::target()`, defined in the folder of that name.

ASSAY_TARGET(amd64)
ASSAY_TARGET(arm64)

ASSAY_TARGET(arm)
ASSAY_TARGET(mips)

ASSAY_TARGET(riscv64)

ASSAY_TARGET(s390x)
