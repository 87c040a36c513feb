/* The operands of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.100, which number their
 * instructions alike. */
#include "verify/rules.h"

#include "ir/debug.h"

/* What an operand may be. */
enum {
    DEBUG_STRING = 1 << 0,
    DEBUG_WORD = 1 << 1, /* A literal in the OpenCL set, and a 32-bit constant in the other. */
    DEBUG_CONSTANT = 1 << 2,
    DEBUG_VOID = 1 << 3,
    DEBUG_VARIABLE = 1 << 4,
    DEBUG_FUNCTION_ID = 1 << 5,
    DEBUG_NONE = 1 << 6,
    DEBUG_SOURCE = 1 << 7,
    DEBUG_TYPE = 1 << 8,
    DEBUG_BASIC_TYPE = 1 << 9,
    DEBUG_VECTOR_TYPE = 1 << 10,
    DEBUG_COMPOSITE = 1 << 11,
    DEBUG_MEMBER = 1 << 12,
    DEBUG_BASE = 1 << 13,
    DEBUG_PARAMETER = 1 << 14,
    DEBUG_SCOPE = 1 << 15,
    DEBUG_UNIT = 1 << 16,
    DEBUG_FUNCTION = 1 << 17,
    DEBUG_DECLARATION = 1 << 18,
    DEBUG_INLINED_AT = 1 << 19,
    DEBUG_LOCAL = 1 << 20,
    DEBUG_GLOBAL = 1 << 21,
    DEBUG_OPERATION = 1 << 22,
    DEBUG_EXPRESSION = 1 << 23,
    DEBUG_INTEGER = 1 << 24,
    DEBUG_ANYTHING = 1 << 25,
    DEBUG_ANY_CONSTANT = 1 << 26, /* Composite and specialized ones too. */
    DEBUG_FUNCTION_TYPE = 1 << 27,
    DEBUG_SPECIALIZED_WORD = 1 << 28,
};

/* A signature has a letter for each operand, and its last letter repeats, or those after a `*`. */
static const struct {
    char letter;
    uint32_t allowed;
    const char *name;
} debug_letters[] = {
    {'s', DEBUG_STRING, "a string"},
    {'n', DEBUG_WORD, "a 32-bit unsigned constant"},
    {'k', DEBUG_WORD | DEBUG_SPECIALIZED_WORD, "a 32-bit unsigned constant, specialized or not"},
    {'Y', DEBUG_FUNCTION_TYPE, "a DebugTypeFunction"},
    {'c', DEBUG_CONSTANT, "a constant number"},
    {'z', DEBUG_CONSTANT | DEBUG_NONE, "a constant number or DebugInfoNone"},
    {'i', DEBUG_INTEGER | DEBUG_LOCAL | DEBUG_GLOBAL, "an integer or a debug variable"},
    {'v', DEBUG_VARIABLE, "a variable or a parameter"},
    {'g', DEBUG_VARIABLE | DEBUG_ANY_CONSTANT | DEBUG_NONE,
     "a variable, a constant or DebugInfoNone"},
    {'f', DEBUG_FUNCTION_ID, "a function"},
    {'o', DEBUG_FUNCTION_ID | DEBUG_NONE, "a function or DebugInfoNone"},
    {'S', DEBUG_SOURCE, "a DebugSource"},
    {'T', DEBUG_TYPE, "a debug type"},
    {'U', DEBUG_TYPE | DEBUG_PARAMETER, "a debug type or a template parameter"},
    {'R', DEBUG_TYPE | DEBUG_PARAMETER | DEBUG_VOID, "a debug type or void"},
    {'N', DEBUG_TYPE | DEBUG_NONE, "a debug type or DebugInfoNone"},
    {'B', DEBUG_BASIC_TYPE, "a DebugTypeBasic"},
    {'V', DEBUG_VECTOR_TYPE, "a DebugTypeVector"},
    {'C', DEBUG_COMPOSITE, "a DebugTypeComposite"},
    {'M', DEBUG_MEMBER | DEBUG_FUNCTION | DEBUG_DECLARATION | DEBUG_BASE,
     "a member, method or base"},
    {'m', DEBUG_MEMBER, "a DebugTypeMember"},
    {'t', DEBUG_COMPOSITE | DEBUG_FUNCTION, "a DebugTypeComposite or a DebugFunction"},
    {'p', DEBUG_PARAMETER, "a template parameter"},
    {'P', DEBUG_SCOPE, "a lexical scope"},
    {'u', DEBUG_UNIT, "a DebugCompilationUnit"},
    {'F', DEBUG_FUNCTION, "a DebugFunction"},
    {'D', DEBUG_DECLARATION, "a DebugFunctionDeclaration"},
    {'I', DEBUG_INLINED_AT, "a DebugInlinedAt"},
    {'L', DEBUG_LOCAL, "a DebugLocalVariable"},
    {'O', DEBUG_OPERATION, "a DebugOperation"},
    {'E', DEBUG_EXPRESSION, "a DebugExpression"},
    {'.', DEBUG_ANYTHING, ""},
};

typedef struct debug_row {
    uint32_t roles; /* What the instruction can serve as. */
    bool is_local;  /* It stands in functions, and nowhere else. */
    const char *operands;
    const char *opencl_operands; /* If they differ. */
} debug_row;

#define DEBUG_ROW(name) [SPR_OP_Shader_Debug##name - SPR_OP_Shader_DebugInfoNone]

static const debug_row debug_rows[] = {
    DEBUG_ROW(InfoNone) = {.roles = DEBUG_NONE},
    DEBUG_ROW(CompilationUnit) = {DEBUG_SCOPE | DEBUG_UNIT, .operands = "nnSn"},
    DEBUG_ROW(TypeBasic) = {DEBUG_TYPE | DEBUG_BASIC_TYPE, .operands = "scn"},
    DEBUG_ROW(TypePointer) = {DEBUG_TYPE, .operands = "Tn"},
    DEBUG_ROW(TypeQualifier) = {DEBUG_TYPE, .operands = "Tn"},
    DEBUG_ROW(TypeArray) = {DEBUG_TYPE, .operands = "Ti"},
    DEBUG_ROW(TypeVector) = {DEBUG_TYPE | DEBUG_VECTOR_TYPE, .operands = "Bn"},
    DEBUG_ROW(Typedef) = {DEBUG_TYPE, .operands = "sTSnnP"},
    DEBUG_ROW(TypeFunction) = {DEBUG_TYPE | DEBUG_FUNCTION_TYPE, .operands = "nRU"},
    DEBUG_ROW(TypeEnum) = {DEBUG_TYPE, .operands = "sNSnnPcn*cs"},
    DEBUG_ROW(TypeComposite) = {DEBUG_TYPE | DEBUG_COMPOSITE | DEBUG_SCOPE,
                                .operands = "s.SnnPsznM"},
    DEBUG_ROW(TypeMember) = {DEBUG_TYPE | DEBUG_MEMBER, .operands = "sUSnnccnc", "sUSnnCccnc"},
    DEBUG_ROW(TypeInheritance) = {DEBUG_TYPE | DEBUG_BASE, .operands = "Cccn", "CCccn"},
    DEBUG_ROW(TypePtrToMember) = {.roles = DEBUG_TYPE},
    DEBUG_ROW(TypeTemplate) = {DEBUG_TYPE, .operands = "tp"},
    DEBUG_ROW(TypeTemplateParameter) = {DEBUG_PARAMETER, .operands = "sNzSn"},
    DEBUG_ROW(TypeTemplateTemplateParameter) = {.roles = DEBUG_PARAMETER},
    DEBUG_ROW(GlobalVariable) = {DEBUG_GLOBAL, .operands = "sTSnnPsg.m"},
    DEBUG_ROW(FunctionDeclaration) = {DEBUG_DECLARATION, .operands = "sTSnnPsn"},
    DEBUG_ROW(Function) = {DEBUG_SCOPE | DEBUG_FUNCTION, .operands = "sYSnnPsnnD", "sYSnnPsnnoD"},
    DEBUG_ROW(LexicalBlock) = {DEBUG_SCOPE, .operands = "SnnPs"},
    DEBUG_ROW(Scope) = {.is_local = true, .operands = "PI"},
    DEBUG_ROW(NoScope) = {.is_local = true},
    DEBUG_ROW(InlinedAt) = {DEBUG_INLINED_AT, .operands = "nPI"},
    DEBUG_ROW(LocalVariable) = {DEBUG_LOCAL, .operands = "sUSnnPn"},
    DEBUG_ROW(Declare) = {.is_local = true, .operands = "LvEi"},
    DEBUG_ROW(Value) = {.is_local = true, .operands = "L.Ei"},
    DEBUG_ROW(Operation) = {DEBUG_OPERATION, .operands = "n"},
    DEBUG_ROW(Expression) = {DEBUG_EXPRESSION, .operands = "O"},
    DEBUG_ROW(Source) = {DEBUG_SOURCE, .operands = "s"},
    DEBUG_ROW(FunctionDefinition) = {.is_local = true, .operands = "Ff"},
    DEBUG_ROW(SourceContinued) = {.operands = "s"},
    DEBUG_ROW(Line) = {.is_local = true, .operands = "Sn"},
    DEBUG_ROW(NoLine) = {.is_local = true},
    DEBUG_ROW(BuildIdentifier) = {.operands = "sn"},
    DEBUG_ROW(StoragePath) = {.operands = "s"},
    DEBUG_ROW(EntryPoint) = {.operands = "Fus"},
    DEBUG_ROW(TypeMatrix) = {DEBUG_TYPE, .operands = "Vn."},
    DEBUG_ROW(TypeVectorIdEXT) = {DEBUG_TYPE, .operands = "Bk"},
    DEBUG_ROW(TypeCooperativeMatrixKHR) = {DEBUG_TYPE, .operands = "Bk"},
};

#undef DEBUG_ROW

/* NULL unless the opcode is one that both sets, or the NonSemantic one alone, can be held to. */
static const debug_row *debug_row_of(unsigned opcode)
{
    if (opcode >= SPR_OP_CLDebugInfo_DebugInfoNone && opcode <= SPR_OP_CLDebugInfo_DebugSource) {
        return &debug_rows[opcode - SPR_OP_CLDebugInfo_DebugInfoNone];
    }
    unsigned index = opcode - SPR_OP_Shader_DebugInfoNone;
    return index < SPR_COUNT(debug_rows) ? &debug_rows[index] : NULL;
}

static uint32_t roles_at(spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_ref operand = spr_operand_at(check, place);
    spr_op definition = spr_definition_at(check, place);
    unsigned opcode = spr_opcode(context, definition);
    spr_type type = spr_type_at(check, place);
    uint32_t roles = DEBUG_ANYTHING;
    if (spr_opcode_set(opcode) == spr_opcode_set(check->opcode)) {
        return roles | (debug_row_of(opcode) ? debug_row_of(opcode)->roles : DEBUG_TYPE);
    }
    if (opcode == SPR_OP_ExtInst && spr_is_of_debug_set(context, definition)) {
        /* It is of a later version of the set, which has more operands or more types. */
        uint32_t number =
            spr_literal_value(context, spr_operand(context, definition, SPR_EXTENDED_NUMBER));
        opcode = spr_instruction_by_number(spr_opcode_set(check->opcode), number);
        return roles | (debug_row_of(opcode) ? debug_row_of(opcode)->roles : DEBUG_TYPE);
    }
    if (spr_is_constant_instruction(context, operand) && spr_type_fits(check, type, T_U32)) {
        roles |= DEBUG_SPECIALIZED_WORD;
    }
    if (spr_kind_of(context, spr_constant_of(context, operand)) == SPR_NODE_NUMBER &&
        spr_kind_of(context, type) != SPR_OP_TypeBool) {
        roles |= DEBUG_CONSTANT | (spr_type_fits(check, type, T_U32) ? DEBUG_WORD : 0);
    }
    if (opcode == SPR_OP_Variable || opcode == SPR_OP_GLOBAL_VARIABLE ||
        opcode == SPR_OP_UntypedVariableKHR || opcode == SPR_OP_ARGUMENT) {
        roles |= DEBUG_VARIABLE;
    }
    return roles | (spr_type_fits(check, type, T_INDEX) ? DEBUG_INTEGER : 0) |
           (spr_is_constant_operand(context, operand) ? DEBUG_ANY_CONSTANT : 0) |
           (opcode == SPR_OP_Function ? DEBUG_FUNCTION_ID : 0) |
           (spr_kind_of(context, operand) == SPR_OP_TypeVoid ? DEBUG_VOID : 0) |
           (spr_kind_of(context, operand) == SPR_NODE_DEBUG_STRING ? DEBUG_STRING : 0);
}

static bool verify_debug_operand(spr_op_check *check, uint32_t place, char letter)
{
    size_t row = 0;
    while (debug_letters[row].letter != letter) {
        row++;
    }
    return spr_is_literal(check->context, spr_operand_at(check, place)) ||
           roles_at(check, place) & debug_letters[row].allowed ||
           SPR_FAULT(check, "needs %s at position %u", debug_letters[row].name, (unsigned)place);
}

enum {
    EXT_INST_HEAD = 2 /* The import and the number. */
};

static spr_ref debug_operand_of(const sprig_context *context, spr_op op, uint32_t place)
{
    return spr_operand(context, op,
                       place + (spr_opcode(context, op) == SPR_OP_ExtInst ? EXT_INST_HEAD : 0));
}

static uint32_t debug_number_of(const sprig_context *context, spr_op op, uint32_t place)
{
    spr_ref operand = debug_operand_of(context, op, place);
    return spr_literal_value(context, operand) | (uint32_t)spr_known_count(context, operand);
}

static uint32_t debug_number_at(const spr_op_check *check, uint32_t place)
{
    return debug_number_of(check->context, check->op, place);
}

static spr_text debug_text_of(const sprig_context *context, spr_op op, uint32_t place)
{
    return spr_string_text(context,
                           spr_node_operand(context, debug_operand_of(context, op, place), 0));
}

/* Appends, for each line of a DebugSource and its continuations, its last column. */
static void measure_source(spr_op_check *check, spr_op source)
{
    const sprig_context *context = check->context;
    spr_text text = debug_text_of(context, source, 1);
    uint32_t column = 1;
    while (text.length > 0) {
        for (size_t index = 0; index < text.length; index++, column++) {
            if (text.bytes[index] == '\n') {
                spr_words_push(check->pool, &check->line_ends, column);
                column = 0;
            }
        }
        do {
            source = spr_next(context, source);
        } while (spr_opcode(context, source) == SPR_OP_Constant);
        bool continues = spr_opcode(context, source) == SPR_OP_Shader_DebugSourceContinued;
        text = debug_text_of(context, continues ? source : 0, 0);
    }
    if (column > 1) {
        spr_words_push(check->pool, &check->line_ends, column);
    }
}

/* The last column of each line; empty if the source has no text. */
static spr_refs line_ends_of(spr_op_check *check, spr_op source)
{
    spr_words *ends = &check->line_ends;
    uint32_t *first = spr_map_slot(check->pool, &check->source_lines, source);
    if (!*first) {
        spr_words_push(check->pool, ends, 0);
        *first = ends->count;
        measure_source(check, source);
        ends->items[*first - 1] = ends->count - *first;
    }
    return (spr_refs){ends->items + *first, ends->items[*first - 1]};
}

/* The arguments are the places of a DebugSource, a line and a column. */
static bool verify_debug_position(spr_op_check *check, uint32_t source, uint32_t line_place,
                                  uint32_t column_place)
{
    spr_refs ends = line_ends_of(check, spr_definition_at(check, source));
    uint32_t line = debug_number_at(check, line_place);
    uint32_t column = debug_number_at(check, column_place);
    return ends.count == 0 || line == 0 || (line <= ends.count && column <= ends.items[line - 1]) ||
           SPR_FAULT(check, "names line %u, column %u, which its source text does not have",
                     (unsigned)line, (unsigned)column);
}

static bool verify_debug_range(spr_op_check *check)
{
    uint64_t start = spr_pair(debug_number_at(check, 1), debug_number_at(check, 3));
    uint64_t end = spr_pair(debug_number_at(check, 2), debug_number_at(check, 4));
    if (debug_number_at(check, 1) == 0 || end < start) {
        return SPR_FAULT(check, "must start at line 1 or later, and not end before it starts");
    }
    return verify_debug_position(check, 0, 1, 3) && verify_debug_position(check, 0, 2, 4);
}

/* A variable that gives the length of an array has an unsigned type of 32 or 64 bits. */
static bool is_debug_length_variable(const sprig_context *context, spr_op variable)
{
    enum {
        UNSIGNED_ENCODING = 6
    };
    spr_ref type = spr_operand(context, variable, SPR_DEBUG_VARIABLE_TYPE);
    const debug_row *row = spr_is_symbol(type) ? debug_row_of(spr_opcode(context, type)) : NULL;
    if (!row || !(row->roles & DEBUG_BASIC_TYPE)) {
        return false;
    }
    uint32_t width = debug_number_of(context, type, 1);
    return debug_number_of(context, type, 2) == UNSIGNED_ENCODING && (width == 32 || width == 64);
}

static bool is_debug_length(spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_ref length = spr_operand_at(check, place);
    if (!(roles_at(check, place) & DEBUG_INTEGER)) {
        return is_debug_length_variable(context, spr_index(length));
    }
    return spr_opcode_set(check->opcode) == SPR_SET_Shader
               ? spr_is_constant_instruction(context, length)
               : spr_known_count(context, length) > 0;
}

static bool verify_debug_lengths(spr_op_check *check)
{
    for (uint32_t place = 1; place < check->operands.count; place++) {
        if (!is_debug_length(check, place)) {
            return SPR_FAULT(check,
                             "needs a constant length or an unsigned variable at position %u",
                             (unsigned)place);
        }
    }
    return true;
}

static bool is_debug_union(const spr_op_check *check, uint32_t place)
{
    enum {
        UNION_TAG = 2
    };
    return debug_number_of(check->context, spr_definition_at(check, place), 1) == UNION_TAG;
}

static bool verify_debug_definition(spr_op_check *check)
{
    return (spr_definition_at(check, 1) == check->function &&
            !spr_previous(check->context, spr_parent(check->context, check->op))) ||
           SPR_FAULT(check, "must stand in the first block of the function that it names");
}

static bool verify_debug_numbers(spr_op_check *check, const char *letters)
{
    const char *located = letters ? strstr(letters, "Sn") : NULL;
    uint32_t source = located ? (uint32_t)(located - letters) : 0;
    switch (check->opcode) {
    case SPR_OP_Shader_DebugLine:
        return verify_debug_range(check);
    case SPR_OP_Shader_DebugTypeVector:
    case SPR_OP_Shader_DebugTypeMatrix:
    case SPR_OP_CLDebugInfo_DebugTypeVector:
        return (debug_number_at(check, 1) >= 1 && debug_number_at(check, 1) <= 4) ||
               SPR_FAULT(check, "must have 1 to 4 parts");
    case SPR_OP_Shader_DebugTypeArray:
    case SPR_OP_CLDebugInfo_DebugTypeArray:
        return verify_debug_lengths(check);
    case SPR_OP_CLDebugInfo_DebugTypeInheritance:
        return (!is_debug_union(check, 0) && !is_debug_union(check, 1)) ||
               SPR_FAULT(check, "is for classes and structs, not for unions");
    case SPR_OP_Shader_DebugFunctionDefinition:
        return verify_debug_definition(check);
    case SPR_OP_Shader_DebugTypeEnum:
    case SPR_OP_CLDebugInfo_DebugTypeEnum:
        if (!debug_number_at(check, 6)) {
            return SPR_FAULT(check, "must have a size above 0");
        }
        break;
    case SPR_OP_Shader_DebugCompilationUnit:
    case SPR_OP_CLDebugInfo_DebugCompilationUnit:
        return true;
    default:
        break;
    }
    return !located || verify_debug_position(check, source, source + 1, source + 2);
}

bool spr_verify_debug_info(spr_op_check *check)
{
    const debug_row *row = debug_row_of(check->opcode);
    if (!row || !check->is_strict) {
        return true;
    }
    if (row->is_local != (check->function != 0)) {
        return SPR_FAULT(check, "must stand %s",
                         row->is_local ? "in a function" : "outside functions");
    }
    bool is_opencl = spr_opcode_set(check->opcode) == SPR_SET_CLDebugInfo;
    const char *letter = is_opencl && row->opencl_operands ? row->opencl_operands : row->operands;
    const char *repeated = NULL;
    for (uint32_t place = 0; letter && place < check->operands.count; place++) {
        if (*letter == '*') {
            repeated = ++letter;
        }
        if (!verify_debug_operand(check, place, *letter)) {
            return false;
        }
        letter = letter[1] ? letter + 1 : repeated ? repeated : letter;
    }
    return verify_debug_numbers(check, row->operands);
}

/* A later version of the set may add operands, but keeps those that the grammar here knows. */
bool spr_verify_later_debug_info(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_node name = spr_node_operand(context, spr_operand_at(check, 0), 0);
    if (!check->is_strict ||
        spr_set_by_import_name(spr_string_text(context, name)) != SPR_SET_Shader) {
        return true;
    }
    check->dependence = SPR_ON_ANYTHING;
    unsigned opcode = spr_instruction_by_number(SPR_SET_Shader, spr_word_at(check, 1));
    if (!spr_expect_constraint(check, SPR_THE_RESULT, T_VOID)) {
        return false;
    }
    if (opcode == SPR_NO_INSTRUCTION) {
        return !check->function || SPR_FAULT(check, "must stand outside functions");
    }
    const spr_operand_rule *rules = spr_operand_rules + spr_instructions[opcode].operands;
    uint32_t count = 0;
    check->opcode = opcode;
    check->operands = spr_refs_after(check->operands, EXT_INST_HEAD);
    while (count < check->operands.count && rules[count].kind) {
        count++;
    }
    check->operands.count = count;
    return spr_verify_debug_info(check);
}
