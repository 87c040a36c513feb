/* Running clang on OpenCL C. */
#ifndef SPRIG_TOOLS_CL_CLANG_H
#define SPRIG_TOOLS_CL_CLANG_H

#include <sprig/sprig.h>

typedef struct clang_job {
    const char *program; /* NULL for clang-22, or else clang. */
    char **options;
    size_t option_count;
} clang_job;

/** Returns false after an error. The bitcode and the command line are never freed. */
bool run_clang(const clang_job *job, const char *path, sprig_source *bitcode);

#endif
