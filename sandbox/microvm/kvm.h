/* sandbox/microvm/kvm.h: whether KVM is worth trying. It can open, accept a guest, and yet run nothing. */
#pragma once

/* Why it is not, with the remedy; or NULL. The caller frees it. */
char *kvm_problem(void);

/* Remembers, until the host restarts, that a guest which boots under emulation did not boot under KVM. */
void kvm_remember_failure(void);
void kvm_forget_failure(void);
