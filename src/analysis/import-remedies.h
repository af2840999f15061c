/* The advice of remedies.h where another tool recorded, perhaps on another machine. Where the usual
 * advice holds, the result is all NULL. For remedies.c alone. */
#pragma once

#include "analysis/remedies.h"

EmberAdvice ember_import_advice_for_cut (EmberMaker maker, EmberCut cut);
EmberAdvice ember_import_advice_for_no_stack (EmberMaker maker, EmberNoStack why);
EmberAdvice ember_import_advice_for_module (EmberMaker maker, const EmberModule *module,
                                            EmberNaming naming);
