/* Output files that appear whole or not at all. */
#ifndef SPRIG_CLI_OUTPUT_H
#define SPRIG_CLI_OUTPUT_H

#include <sprig/sprig.h>
#include <stdio.h>

/**
 * Set `path`, to NULL or "-" for standard output, and zero the rest. Nothing is opened until there
 * is something to write. A regular file is written under another name and renamed into place.
 */
typedef struct cli_output {
    const char *path;
    char *final_path; /* `path` with its symbolic links followed. */
    char *temporary_path;
    int descriptor;
    bool is_open;
    int error;
    size_t gathered_size;
    char gathered[8192]; /* Small pieces, which then cost one system call. */
} cli_output;

/** Whether a file's name ends in `extension`, such as ".spv", in either case. */
bool cli_has_extension(const char *path, const char *extension);

/** The path of `name` as seen from the folder that holds `path`. NULL when out of memory. */
char *cli_path_beside(const char *path, const char *name);

bool cli_output_is_standard(const cli_output *output);
/** Whether text for this output should be in colour. */
bool cli_output_has_colour(const cli_output *output);

sprig_sink cli_output_sink(cli_output *output);
bool cli_output_text(cli_output *output, const char *text);

/**
 * Puts the file in place if `is_complete`, and otherwise leaves any old one as it was. Tells
 * `errors` of any failure to write. Returns whether the output is complete and in place.
 */
bool cli_output_close(cli_output *output, bool is_complete, FILE *errors);

#endif
