// The arm64 guest's side of platform.h. Scratch: x16 and x17.
        .macro each_register move
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,18,19,20,21,22,23,24,25,26,27,28,29,30
        \move x\n, [x16, 8*\n]
        .endr
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \move d\n, [x16, 256+8*\n]
        .endr
        .endm
        .macro each_saved move
        .irp n, 18,19,20,21,22,23,24,25,26,27,28,29,30
        \move x\n, [sp, 8*(\n-18)]
        .endr
        .endm
        .macro stub number
        mov x17, \number
        b capture
        .endm

        .text
_start: bl guest_main

guest_system_call:
        mov x8, x0
        ldp x4, x5, [x1, 32]
        ldp x2, x3, [x1, 16]
        ldp x0, x1, [x1]
        svc 0
        ret

guest_resume:
        sub sp, sp, 112
        each_saved str
        adr x16, guest_stack_pointer
        mov x1, sp
        str x1, [x16]
        msr fpcr, xzr
        mov x17, x0
        adr x16, guest_registers
        ldr x0, [x16, 8*31]
        mov sp, x0
        each_register ldr
        br x17

guest_abandon:
        mov x17, -1
capture:
        adr x16, guest_registers
        each_register str
        mov x0, sp
        str x0, [x16, 8*31]
        ldr x0, guest_stack_pointer
        mov sp, x0
        each_saved ldr
        add sp, sp, 112
        mov w0, w17
        ret

#include "stubs.inc"
