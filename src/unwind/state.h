/* What is known of a thread while its stack is walked: one frame's registers, and the copy. */
#pragma once

#include "unwind/arch.h"

typedef struct {
  const EmberArchInfo *arch;
  guint64 known; /* a bit for each register */
  guint64 registers[EMBER_MAX_REGISTERS];

  const guint8 *stack;
  gsize stack_size;
  guint64 stack_start;
  gboolean missed; /* a read lay outside the copy, at: */
  guint64 missed_address;
} EmberState;

/* @value as the machine's arithmetic would leave it. */
static inline guint64
ember_state_wrap (const EmberState *state, guint64 value)
{
  return state->arch->word_size == 4 ? (guint32) value : value;
}

static inline gboolean
ember_state_get (const EmberState *state, guint64 reg, guint64 *value)
{
  if (reg >= EMBER_MAX_REGISTERS || !(state->known & EMBER_REGISTER_BIT (reg)))
    return FALSE;
  *value = state->registers[reg];
  return TRUE;
}

static inline void
ember_state_set (EmberState *state, guint reg, guint64 value)
{
  state->registers[reg] = ember_state_wrap (state, value);
  state->known |= EMBER_REGISTER_BIT (reg);
}

static inline gboolean
ember_state_peek (const EmberState *state, guint64 address, guint64 *word)
{
  guint64 offset = ember_state_wrap (state, address) - state->stack_start;

  if (offset > state->stack_size || state->stack_size - offset < state->arch->word_size)
    return FALSE;
  *word = ember_read_word (state->stack + offset, state->arch->word_size);
  return TRUE;
}

/* Also notes a failure, as the reason why the stack may end here. */
static inline gboolean
ember_state_read (EmberState *state, guint64 address, guint64 *word)
{
  if (ember_state_peek (state, address, word))
    return TRUE;
  state->missed = TRUE;
  state->missed_address = ember_state_wrap (state, address);
  return FALSE;
}
