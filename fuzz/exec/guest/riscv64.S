// The riscv64 guest's side of platform.h. Scratch: x30 and x31.
        .macro each_register integer, float
        .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29
        \integer x\n, 8*\n(x30)
        .endr
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \float f\n, 256+8*\n(x30)
        .endr
        .endm
        .macro each_saved move
        .irp n, 1,8,9,18,19,20,21,22,23,24,25,26,27
        \move x\n, 8*\n(sp)
        .endr
        .endm
        .macro stub number
        addi x31, zero, \number
        j capture
        .endm

        .text
_start: call guest_main

guest_system_call:
        mv a7, a0
        .irp n, 5,4,3,2,0,1
        ld a\n, 8*\n(a1)
        .endr
        ecall
        ret

guest_resume:
        addi sp, sp, -224
        each_saved sd
        sd sp, guest_stack_pointer, x30
        fsrm zero
        mv x31, a0
        lla x30, guest_registers
        each_register ld, fld
        jr x31

guest_abandon:
        li x31, -1
capture:
        lla x30, guest_registers
        each_register sd, fsd
        ld sp, guest_stack_pointer
        each_saved ld
        addi sp, sp, 224
        mv a0, x31
        ret

#include "stubs.inc"
