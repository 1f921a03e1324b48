// The s390x guest's side of platform.h. Scratch: r1, and r0 at a stub.
        .macro each_float move
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        \move %f\n, 256+8*\n(%r1)
        .endr
        .endm
        .macro stub number
        lghi %r0, \number
        jg capture
        .endm

        .text
_start: aghi %r15, -160
        brasl %r14, guest_main

guest_system_call:
        lgr %r1, %r2
        lgr %r2, %r3
        cghi %r1, 90  // mmap takes its arguments in memory.
        je 1f
        lmg %r2, %r5, 0(%r3)
1:      svc 0
        br %r14

guest_resume:
        stmg %r6, %r14, 48(%r15)
        stgrl %r15, guest_stack_pointer
        lghi %r0, 0
        sfpc %r0
        larl %r1, guest_registers
        stg %r2, 8(%r1)
        each_float ld
        lmg %r0, %r15, 0(%r1)
        br %r1

guest_abandon:
        llilf %r0, 0xffffffff
capture:
        larl %r1, guest_registers
        stmg %r0, %r15, 0(%r1)
        each_float std
        lgrl %r15, guest_stack_pointer
        lmg %r6, %r14, 48(%r15)
        lgr %r2, %r0
        br %r14

#include "stubs.inc"
