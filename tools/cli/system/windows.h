/* The parts of POSIX that the programs use and Windows lacks. The build puts this header ahead of
 * each of their files. Paths are UTF-8, because the manifest makes that the code page. */
#ifndef SPRIG_CLI_SYSTEM_WINDOWS_H
#define SPRIG_CLI_SYSTEM_WINDOWS_H

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define O_CLOEXEC O_NOINHERIT

/* The C library has these too, but its `rename` keeps an old file, its `isatty` takes NUL for a
 * terminal, and its `execv` returns to the shell before the other program has ended. */
int windows_rename(const char *from, const char *to);
int windows_isatty(int descriptor);
int windows_execvp(const char *program, char *const *arguments);
#define rename windows_rename
#define isatty windows_isatty
#define execv windows_execvp
#define execvp windows_execvp

/** As in POSIX, but `*bytes` and `*size` are set only by `fclose`, on the same thread. */
FILE *open_memstream(char **bytes, size_t *size);
int windows_fclose(FILE *file);
#define fclose windows_fclose

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
char *strndup(const char *text, size_t most);

#endif
