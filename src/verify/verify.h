/* The rules that IR must obey. Each function reports the first fault and returns false. */
#ifndef SPRIG_VERIFY_VERIFY_H
#define SPRIG_VERIFY_VERIFY_H

#include "ir/op.h"

/** The op rules, which hold for fragments too, and are checked after every parse and read. */
bool spr_verify(sprig_context *context, spr_op root);

#endif
