# Cross-builds the guest for each target, and embeds them all in assay_fuzz as guest_programs().
find_program(ASSAY_GUEST_COMPILER clang++-19 REQUIRED)

set(guest_flags_amd64 --target=x86_64-linux-gnu)
set(guest_flags_arm64 --target=aarch64-linux-gnu)
set(guest_flags_riscv64 --target=riscv64-linux-gnu -march=rv64imafd -mno-relax)
set(guest_flags_s390x --target=s390x-linux-gnu -march=z196)
set(guest_flags_arm --target=armv7a-linux-gnueabihf -marm -mfpu=vfpv3)
set(guest_flags_mips --target=mips-linux-gnu -march=mips32r2 -mfp32 -mno-abicalls -G0)

set(guest_source ${CMAKE_CURRENT_LIST_DIR})
set(guest_folder ${CMAKE_CURRENT_BINARY_DIR}/guests)
file(MAKE_DIRECTORY ${guest_folder})
set(guests "")
foreach(target amd64 arm64 riscv64 s390x arm mips)
  # The assembly does not save the guest's own float registers, so the compiler may use none.
  add_custom_command(
    OUTPUT ${guest_folder}/${target}
    COMMAND ${ASSAY_GUEST_COMPILER} ${guest_flags_${target}} -std=c++20 -O2 -Wall -Wextra -Werror
            -Wno-missing-field-initializers -Wno-unused-command-line-argument -ffreestanding -nostdlibinc -fno-pic
            -fno-exceptions -fno-rtti -fno-stack-protector -fno-strict-aliasing -fno-unroll-loops -mno-implicit-float
            -fno-unwind-tables -fno-asynchronous-unwind-tables -I${PROJECT_SOURCE_DIR} -static -nostdlib -fuse-ld=lld
            -Wl,--image-base=0x10000000,--entry=_start,-z,noexecstack,-s
            ${guest_source}/main_guest.cpp ${guest_source}/${target}.S -o ${guest_folder}/${target}
    DEPENDS ${guest_source}/main_guest.cpp ${guest_source}/${target}.S ${guest_source}/stubs.inc
            ${guest_source}/platform.h ${guest_source}/../protocol.h
    COMMENT "Building the ${target} guest")
  list(APPEND guests ${guest_folder}/${target})
endforeach()
assay_embed(assay_fuzz guest_programs ${guest_folder} ${guests})
