/* Why a stack is cut or a frame has no name, and what to do about it. */
#pragma once

#include "profile/profile.h"

/* Whole sentences, translated and static. */
typedef struct {
  const char *cause;
  const char *remedy;
} EmberAdvice;

EmberAdvice ember_advice_for_cut (EmberCut cut);
EmberAdvice ember_advice_for_no_stack (EmberNoStack why);
EmberAdvice ember_advice_for_module (EmberModuleKind kind, EmberNaming naming);

/* Words for scripts, never translated: "stack_copy", "stripped". */
const char *ember_cut_get_name (EmberCut cut);
const char *ember_naming_get_name (EmberNaming naming);
