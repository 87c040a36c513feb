/* Removing the symbols that nothing can reach. */
#ifndef SPRIG_PASSES_SYMBOL_DCE_H
#define SPRIG_PASSES_SYMBOL_DCE_H

#include "ir/op.h"

/** `table` is an op with a symbol table, in which no operand is a replaced symbol. */
void spr_remove_dead_symbols(sprig_context *context, spr_op table, bool only_private_functions);

#endif
