#include "reader.h"

#include "cli/report.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void on_crash(int signal_number)
{
    static const char message[] =
        "sprig: error: LLVM cannot read the input, which is probably damaged\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

static void on_fatal_error(const char *reason)
{
    cli_error(stderr, "LLVM cannot read the input: %s", reason);
    _exit(1);
}

/* The handler has a stack of its own, since deep nesting overflows that of LLVM's parser. */
static void handle_crashes(void (*handler)(int))
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t index = 0; index < SPR_COUNT(signals); index++) {
        sigaction(signals[index],
                  &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    }
}

static spr_position position_at(const spr_source_record *source, unsigned long line,
                                unsigned long column)
{
    size_t offset = 0;
    for (; line > 1 && offset < source->text.length; offset++) {
        line -= source->text.bytes[offset] == '\n';
    }
    offset += column - 1;
    return source->base + (uint32_t)(offset < source->text.length ? offset : source->text.length);
}

/* LLVM's message is ":LINE:COLUMN: error: TEXT" and an excerpt; for bitcode it has no place. */
static void report_syntax_error(sprig_context *context, const spr_source_record *source,
                                const char *message)
{
    spr_position position = source->base;
    const char *place = strchr(message, ':');
    if (source->base && place && spr_is_digit(place[1])) {
        char *rest = NULL;
        unsigned long line = strtoul(place + 1, &rest, 10);
        position = position_at(source, line, *rest == ':' ? strtoul(rest + 1, NULL, 10) : 1);
    }
    const char *label = strstr(message, "error: ");
    const char *text = label ? label + strlen("error: ") : message;
    spr_error(context, position, "%.*s", (int)strcspn(text, "\n"), text);
}

/* The verifier says what is wrong on one line, and shows the culprits on those that follow. */
static void report_invalid(sprig_context *context, spr_position position, const char *message)
{
    size_t length = strcspn(message, "\n");
    spr_error(context, position, "invalid LLVM IR: %.*s", (int)length, message);
    const char *culprit = message + length + strspn(message + length, "\n ");
    if (*culprit) {
        spr_note(context, 0, "in '%.*s'", (int)strcspn(culprit, "\n"), culprit);
    }
}

/* LLVM keeps no positions, so errors point at the line that starts a definition. */
static void find_definitions(sprig_context *context, spr_text text, cl_source *result)
{
    for (const char *line = text.bytes; *line; line += *line == '\n') {
        const char *name = line + strcspn(line, "@\n");
        if (*name == '@' && (name == line || strncmp(line, "define ", strlen("define ")) == 0)) {
            spr_text key = {name + 1, strcspn(name + 1, " (=\n")};
            *spr_text_map_slot(context->pool, &result->definitions, key) =
                result->start + (uint32_t)(name - text.bytes);
        }
        line = name + strcspn(name, "\n");
    }
}

bool cl_read(sprig_context *context, LLVMContextRef llvm, const sprig_source *input,
             cl_source *result)
{
    if (sprig_source_is_binary(input)) {
        return spr_error(context, 0,
                         "this is SPIR-V already; for its imported builtins, use "
                         "'sprig opt --spirv-lower-opencl-builtins'");
    }
    spr_source_record source = {.text = {input->bytes, input->size}};
    bool is_bitcode = spr_text_starts_with(source.text, "BC\xC0\xDE") ||
                      spr_text_starts_with(source.text, "\xDE\xC0\x17\x0B");
    if (!is_bitcode) {
        const spr_source_record *added = spr_source_add(context, input, false);
        if (!added) {
            return false;
        }
        source = *added;
        result->start = source.base;
        find_definitions(context, source.text, result);
    }

    LLVMInstallFatalErrorHandler(on_fatal_error);
    handle_crashes(on_crash);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        source.text.bytes, source.text.length, "input", !is_bitcode);
    char *message = NULL;
    bool is_read = false;
    if (LLVMParseIRInContext2(llvm, buffer, &result->module, &message)) {
        report_syntax_error(context, &source, message);
    } else if (LLVMVerifyModule(result->module, LLVMReturnStatusAction, &message)) {
        report_invalid(context, result->start, message);
    } else {
        is_read = true;
    }
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
    handle_crashes(SIG_DFL);
    return is_read;
}

static void read_to_end(int descriptor, spr_buffer *output)
{
    enum {
        CHUNK = 1 << 16
    };
    ssize_t count = 0;
    do {
        count = read(descriptor, spr_buffer_reserve(output, CHUNK), CHUNK);
        output->length += count > 0 ? (size_t)count : 0;
    } while (count > 0 || (count < 0 && errno == EINTR));
}

int cl_capture(char *const *arguments, spr_buffer *output)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return -1;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int problem = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    read_to_end(ends[0], output);
    close(ends[0]);
    if (problem) {
        errno = problem;
        return -1;
    }
    int status = 0;
    if (waitpid(child, &status, 0) < 0) {
        return -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
