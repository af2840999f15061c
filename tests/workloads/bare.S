/* Hand-written functions with no call frame information, for obstacles.c. All of them put the frame
 * pointer to other uses, but bare_framed, which only the frame pointer can get out of. */
#define BEGIN(name) .globl name; .type name, %function; .balign 16; name:
#define END(name) .size name, . - name

        .text
#if defined(__x86_64__)

BEGIN (bare_leaf)
        push %rbx
        push %rbp
        mov %rdi, %rbp
1:      dec %rbp
        jnz 1b
        pop %rbp
        pop %rbx
        ret
END (bare_leaf)

BEGIN (bare_frameless)
        sub $40, %rsp
        mov %rbp, 8(%rsp)
        xor %ebp, %ebp
        call *%rdi
        mov 8(%rsp), %rbp
        add $40, %rsp
        ret
END (bare_frameless)

BEGIN (bare_framed)
        push %rbp
        mov %rsp, %rbp
        and $-64, %rsp
        call *%rdi
        leave
        ret
END (bare_framed)

#elif defined(__i386__)

BEGIN (bare_leaf)
        push %ebp
        mov 8(%esp), %ebp
1:      dec %ebp
        jnz 1b
        pop %ebp
        ret
END (bare_leaf)

BEGIN (bare_frameless)
        sub $28, %esp
        mov %ebp, 8(%esp)
        xor %ebp, %ebp
        call *32(%esp)
        mov 8(%esp), %ebp
        add $28, %esp
        ret
END (bare_frameless)

BEGIN (bare_framed)
        push %ebp
        mov %esp, %ebp
        and $-64, %esp
        call *8(%ebp)
        leave
        ret
END (bare_framed)

#elif defined(__aarch64__)

BEGIN (bare_leaf)
        str x29, [sp, #-16]!
        mov x29, x0
1:      subs x29, x29, #1
        b.ne 1b
        ldr x29, [sp], #16
        ret
END (bare_leaf)

BEGIN (bare_frameless)
        sub sp, sp, #48
        str x30, [sp, #8]
        str x29, [sp, #32]
        mov x29, #0
        blr x0
        ldr x29, [sp, #32]
        ldr x30, [sp, #8]
        add sp, sp, #48
        ret
END (bare_frameless)

BEGIN (bare_framed)
        stp x29, x30, [sp, #-32]!
        mov x29, sp
        and sp, x29, #-64
        blr x0
        mov sp, x29
        ldp x29, x30, [sp], #32
        ret
END (bare_framed)

BEGIN (bare_sigreturn)
        mov x8, #139
        svc #0
        brk #0
END (bare_sigreturn)

#endif
        .section .note.GNU-stack, "", %progbits
