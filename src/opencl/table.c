/* Finds the rows of `builtins.def` for a name. */
#include "opencl/builtins.h"

static const spr_builtin builtin_rows[] = {
#include "opencl/builtins.def"
    {0},
};

/* In a pattern, `{name}` stands for one of the choices, and `{name?}` for one or none. */
typedef struct name_placeholder {
    const char *name;
    spr_name_part part;
    struct {
        const char *text;
        uint8_t value;
    } choices[12];
} name_placeholder;

/* clang-format off */
static const name_placeholder name_placeholders[] = {
    {"sub", SPR_PART_SCOPE, {{"sub_group", SPR_Scope_Subgroup}}},
    {"group", SPR_PART_SCOPE, {{"work_group", SPR_Scope_Workgroup},
                               {"sub_group", SPR_Scope_Subgroup},
                               {"intel_sub_group", SPR_Scope_Subgroup}}},
    {"atom", SPR_PART_UNUSED, {{"atomic", 0}, {"atom", 0}}},
    {"n", SPR_PART_LANES, {{"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}}},
    {"rank", SPR_PART_LANES, {{"1D", 1}, {"2D", 2}, {"3D", 3}}},
    {"round", SPR_PART_ROUNDING, {{"_rte", 1 + SPR_FPRoundingMode_RTE},
                                  {"_rtz", 1 + SPR_FPRoundingMode_RTZ},
                                  {"_rtp", 1 + SPR_FPRoundingMode_RTP},
                                  {"_rtn", 1 + SPR_FPRoundingMode_RTN}}},
    {"sat", SPR_PART_SATURATES, {{"_sat", true}}},
    {"type", SPR_PART_CLASS, {{"char", SPR_MANGLED_SIGNED}, {"uchar", SPR_MANGLED_UNSIGNED},
                              {"short", SPR_MANGLED_SIGNED}, {"ushort", SPR_MANGLED_UNSIGNED},
                              {"int", SPR_MANGLED_SIGNED}, {"uint", SPR_MANGLED_UNSIGNED},
                              {"long", SPR_MANGLED_SIGNED}, {"ulong", SPR_MANGLED_UNSIGNED},
                              {"half", SPR_MANGLED_FLOAT}, {"float", SPR_MANGLED_FLOAT},
                              {"double", SPR_MANGLED_FLOAT}}},
    {"texel", SPR_PART_CLASS, {{"f", SPR_MANGLED_FLOAT}, {"h", SPR_MANGLED_FLOAT},
                               {"i", SPR_MANGLED_SIGNED}, {"ui", SPR_MANGLED_UNSIGNED}}},
    {"scan", SPR_PART_GROUP_OPERATION, {{"reduce", SPR_GroupOperation_Reduce},
                                        {"scan_inclusive", SPR_GroupOperation_InclusiveScan},
                                        {"scan_exclusive", SPR_GroupOperation_ExclusiveScan}}},
    {"count", SPR_PART_GROUP_OPERATION, {{"bit_count", SPR_GroupOperation_Reduce},
                                         {"inclusive_scan", SPR_GroupOperation_InclusiveScan},
                                         {"exclusive_scan", SPR_GroupOperation_ExclusiveScan}}},
    {"clock", SPR_PART_SCOPE, {{"device", SPR_Scope_Device}, {"work_group", SPR_Scope_Workgroup},
                               {"sub_group", SPR_Scope_Subgroup}}},
    /* The call's types say as much as these do. */
    {"a", SPR_PART_UNUSED, {{"a", 0}}},
    {"access", SPR_PART_UNUSED, {{"_ro", 0}, {"_wo", 0}}},
    {"explicit", SPR_PART_UNUSED, {{"_explicit", 0}}},
    {"hilo", SPR_PART_UNUSED, {{"_hilo", 0}}},
    {"space", SPR_PART_UNUSED, {{"global", 0}, {"local", 0}, {"private", 0}}},
    {"unit", SPR_PART_UNUSED, {{"_uc", 0}, {"_us", 0}, {"_ui", 0}, {"_ul", 0}}},
    /* A weak exchange may fail without cause, but need not. */
    {"strength", SPR_PART_UNUSED, {{"strong", 0}, {"weak", 0}}},
};
/* clang-format on */

/* `pattern` starts just after the opening brace. */
static bool placeholder_fits(const char *pattern, spr_text name, spr_name_parts *parts)
{
    spr_text word = {pattern, strcspn(pattern, "?}")};
    bool is_optional = pattern[word.length] == '?';
    const char *rest = pattern + word.length + is_optional + 1;
    const name_placeholder *placeholder = name_placeholders;
    while (!spr_text_is(word, placeholder->name)) {
        placeholder++;
    }
    for (size_t index = 0; placeholder->choices[index].text; index++) {
        const char *text = placeholder->choices[index].text;
        if (spr_text_starts_with(name, text) &&
            spr_builtin_pattern_fits(rest, spr_text_after(name, strlen(text)), parts)) {
            parts->values[placeholder->part] = placeholder->choices[index].value;
            return true;
        }
    }
    return is_optional && spr_builtin_pattern_fits(rest, name, parts);
}

bool spr_builtin_pattern_fits(const char *pattern, spr_text name, spr_name_parts *parts)
{
    for (; *pattern && *pattern != '{'; pattern++) {
        if (name.length == 0 || name.bytes[0] != *pattern) {
            return false;
        }
        name = spr_text_after(name, 1);
    }
    return *pattern ? placeholder_fits(pattern + 1, name, parts) : name.length == 0;
}

const spr_builtin *spr_builtin_by_name(spr_text name, spr_name_parts *parts)
{
    *parts = (spr_name_parts){{[SPR_PART_LANES] = 1,
                               [SPR_PART_CLASS] = SPR_MANGLED_VOID,
                               [SPR_PART_SCOPE] = SPR_Scope_Workgroup}};
    for (const spr_builtin *row = builtin_rows; row->pattern; row++) {
        if (spr_builtin_pattern_fits(row->pattern, name, parts)) {
            return row;
        }
    }
    return NULL;
}

const spr_builtin *spr_builtin_next_overload(const spr_builtin *row)
{
    return row[1].pattern && strcmp(row[1].pattern, row->pattern) == 0 ? row + 1 : NULL;
}
