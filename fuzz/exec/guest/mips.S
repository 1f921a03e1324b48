// The mips guest's side of platform.h. Scratch: $1 and $24. A float slot is an even register, as a double.
        .set noat
        .set noreorder
        .macro each_register integer, float
        .irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,25,28,29,30,31
        \integer $\n, 8*\n($24)
        .endr
        .irp n, 0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30
        \float $f\n, 256+8*\n($24)
        .endr
        .endm
        .macro each_saved move
        .irp n, 16,17,18,19,20,21,22,23,28,30,31
        \move $\n, 4*(\n-16)($sp)
        .endr
        .endm
        .macro stub number
        j capture
        ori $1, $0, \number
        .endm

        .text
_start: jal guest_main
        addiu $sp, $sp, -16

guest_system_call:
        addiu $sp, $sp, -24
        move $2, $4
        lw $8, 16($5)
        lw $9, 20($5)
        sw $8, 16($sp)
        sw $9, 20($sp)
        lw $7, 12($5)
        lw $6, 8($5)
        lw $4, 0($5)
        lw $5, 4($5)
        syscall
        negu $8, $2
        movn $2, $8, $7  // $7 says that $2 is an error number.
        jr $31
        addiu $sp, $sp, 24

guest_resume:
        addiu $sp, $sp, -64
        each_saved sw
        la $24, guest_stack_pointer
        sw $sp, 0($24)
        ctc1 $0, $31
        move $1, $4
        la $24, guest_registers
        each_register lw, ldc1
        jr $1
        nop

guest_abandon:
        li $1, -1
capture:
        la $24, guest_registers
        each_register sw, sdc1
        la $24, guest_stack_pointer
        lw $sp, 0($24)
        each_saved lw
        move $2, $1
        jr $31
        addiu $sp, $sp, 64

#include "stubs.inc"
