// The amd64 guest's side of platform.h. Scratch: r11.
        .macro each_register integer, float
        .set slot, 0
        .irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
        .if slot != 11
        \integer %\name, guest_registers+8*slot(%rip)
        .endif
        .set slot, slot + 1
        .endr
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        \float %xmm\n, guest_registers+256+8*\n(%rip)
        .endr
        .endm
        .macro load register, place
        movq \place, \register
        .endm
        .macro stub number
        mov $\number, %r11d
        jmp capture
        .endm

        .section .rodata
default_float_mode:
        .long 0x1f80

        .text
_start: call guest_main

guest_system_call:
        mov %rdi, %rax
        mov 0(%rsi), %rdi
        mov 16(%rsi), %rdx
        mov 24(%rsi), %r10
        mov 32(%rsi), %r8
        mov 40(%rsi), %r9
        mov 8(%rsi), %rsi
        syscall
        ret

guest_resume:
        .irp name, rbx,rbp,r12,r13,r14,r15
        push %\name
        .endr
        mov %rsp, guest_stack_pointer(%rip)
        ldmxcsr default_float_mode(%rip)
        mov %rdi, %r11
        each_register load, load
        jmp *%r11

guest_abandon:
        mov $-1, %r11d
capture:
        each_register movq, movq
        cld
        mov guest_stack_pointer(%rip), %rsp
        mov %r11d, %eax
        .irp name, r15,r14,r13,r12,rbp,rbx
        pop %\name
        .endr
        ret

#include "stubs.inc"
