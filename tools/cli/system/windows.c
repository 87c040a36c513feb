#include "cli/system.h"
#include "cli/temporaries.h"

#include <errno.h>
#include <process.h>
#include <pthread.h>
#include <windows.h>

#undef fclose

/* Windows' shells leave `*.spv` to the program. */
int _dowildcard = 1;

void cli_system_start(void)
{
    _fmode = O_BINARY;
    _setmode(STDIN_FILENO, O_BINARY);
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        HANDLE handle = (HANDLE)_get_osfhandle(descriptor);
        DWORD mode = 0;
        _setmode(descriptor, O_BINARY);
        if (GetConsoleMode(handle, &mode)) {
            SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            SetConsoleOutputCP(CP_UTF8);
        }
    }
}

unsigned long cli_core_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

static BOOL WINAPI end_by_event(DWORD event)
{
    (void)event;
    cli_remove_temporaries();
    return FALSE; /* So that the system ends the program. */
}

static void install_handler(void)
{
    SetConsoleCtrlHandler(end_by_event, TRUE);
}

void cli_catch_signals(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
}

const char *cli_file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr("/\\:", name[-1])) {
        name--;
    }
    return name;
}

bool cli_own_path(char *path, size_t size)
{
    DWORD length = GetModuleFileNameA(NULL, path, (DWORD)size);
    return length > 0 && length < size;
}

bool cli_file_status(const char *path, struct stat *status, bool *is_link)
{
    *is_link = stat(path, status) == 0;
    return *is_link;
}

bool cli_names_descriptor(const char *path)
{
    (void)path;
    return false;
}

char *cli_follow_links(const char *start)
{
    char path[4 * MAX_PATH];
    HANDLE file =
        CreateFileA(start, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return strdup(start);
    }
    DWORD length = GetFinalPathNameByHandleA(file, path, sizeof path, 0);
    CloseHandle(file);
    return strdup(length > 0 && length < sizeof path ? path : start);
}

/* The file takes its permissions from its folder. It can be removed while it is open. */
int cli_create_file(const char *path, const struct stat *old)
{
    (void)old;
    HANDLE file = CreateFileA(path, GENERIC_WRITE, FILE_SHARE_DELETE, NULL, CREATE_NEW, 0, NULL);
    DWORD error = GetLastError();
    errno = error == ERROR_FILE_EXISTS ? EEXIST : error == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
    return file == INVALID_HANDLE_VALUE ? -1 : _open_osfhandle((intptr_t)file, O_WRONLY);
}

/* A view cannot be followed by the padding, so here every file is read instead. */
bool cli_map_file(cli_mapping *mapping, int descriptor, size_t size)
{
    (void)mapping;
    (void)descriptor;
    (void)size;
    return false;
}

void cli_set_mapping_aside(const cli_mapping *mapping)
{
    (void)mapping;
}

void cli_unmap_file(const cli_mapping *mapping)
{
    (void)mapping;
}

/* The C library has no regular expressions, so a pattern is just its text. */
cli_pattern *cli_pattern_compile(const char *text, bool has_regex)
{
    return has_regex ? NULL : (cli_pattern *)strdup(text);
}

bool cli_pattern_matches(const cli_pattern *pattern, const char *text)
{
    return strstr(text, (const char *)pattern);
}

void cli_pattern_free(cli_pattern *pattern)
{
    free(pattern);
}

int windows_rename(const char *from, const char *to)
{
    errno = EACCES; /* As when another program holds the old file open. */
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : -1;
}

int windows_isatty(int descriptor)
{
    DWORD mode = 0;
    return GetConsoleMode((HANDLE)_get_osfhandle(descriptor), &mode);
}

/* A program gets one command line. Before a quote, a backslash stands for itself only if doubled.
 */
static void put_quoted(FILE *line, const char *argument)
{
    (void)fputc('"', line);
    for (const char *at = argument; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0') {
            (void)fputc('\\', line);
        }
        (void)fputc(*at, line);
    }
    (void)fputs("\" ", line);
}

int windows_execvp(const char *program, char *const *arguments)
{
    char *text = NULL;
    size_t size = 0;
    FILE *line = open_memstream(&text, &size);
    for (char *const *argument = arguments; line && *argument; argument++) {
        put_quoted(line, *argument);
    }
    intptr_t status =
        line && windows_fclose(line) == 0 ? _spawnlp(_P_WAIT, program, text, NULL) : -1;
    if (status != -1) {
        exit((int)status);
    }
    free(text);
    return -1;
}

/* It is a temporary file, which Windows keeps in memory where it can. */
typedef struct memory_stream {
    FILE *file;
    char **bytes;
    size_t *size;
    struct memory_stream *next;
} memory_stream;

static _Thread_local memory_stream *memory_streams;

FILE *open_memstream(char **bytes, size_t *size)
{
    char folder[MAX_PATH + 1];
    char path[MAX_PATH];
    memory_stream *stream = malloc(sizeof *stream);
    FILE *file =
        stream && GetTempPathA(sizeof folder, folder) && GetTempFileNameA(folder, "spr", 0, path)
            ? fopen(path, "w+bTD")
            : NULL;
    if (!file) {
        free(stream);
        return NULL;
    }
    *stream = (memory_stream){file, bytes, size, memory_streams};
    memory_streams = stream;
    return file;
}

int windows_fclose(FILE *file)
{
    memory_stream **link = &memory_streams;
    while (*link && (*link)->file != file) {
        link = &(*link)->next;
    }
    memory_stream *stream = *link;
    bool is_whole = true;
    if (stream) {
        size_t size = (size_t)_ftelli64(file);
        rewind(file);
        *stream->bytes = calloc(size + 1, 1);
        *stream->size = *stream->bytes ? fread(*stream->bytes, 1, size, file) : 0;
        is_whole = *stream->bytes && *stream->size == size;
        *link = stream->next;
        free(stream);
    }
    return fclose(file) == 0 && is_whole ? 0 : EOF;
}

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size)
{
    for (size_t start = 0; start + part_size <= size; start++) {
        if (memcmp((const char *)bytes + start, part, part_size) == 0) {
            return (char *)bytes + start;
        }
    }
    return NULL;
}

char *strndup(const char *text, size_t most)
{
    char *copy = NULL;
    return asprintf(&copy, "%.*s", (int)most, text) < 0 ? NULL : copy;
}
