#include "cli/signals.h"

#include "cli/options.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_TEMPORARIES = 512, /* Two for each thread. */
    SETTLING_MILLISECONDS = 20,
};

static _Atomic(const char *) temporaries[MOST_TEMPORARIES];
static atomic_bool is_ending;
static _Thread_local cli_mapping *mappings;

/* The thread that took the signal is removing the files, and will end the program. */
static void wait_if_ending(void)
{
    while (is_ending) {
        pause();
    }
}

static void remove_temporaries(void)
{
    is_ending = true;
    /* Another thread may have guarded a file, and be just making it. */
    (void)poll(NULL, 0, SETTLING_MILLISECONDS);
    for (size_t index = 0; index < MOST_TEMPORARIES; index++) {
        const char *path = temporaries[index];
        if (path) {
            unlink(path);
        }
    }
}

static void put_error_text(const char *text)
{
    ssize_t count = write(STDERR_FILENO, text, strlen(text));
    (void)count;
}

static void end_by_signal(int number, siginfo_t *cause, void *machine)
{
    (void)machine;
    remove_temporaries();
    for (const cli_mapping *each = mappings; number == SIGBUS && each; each = each->next) {
        if ((uintptr_t)cause->si_addr - (uintptr_t)each->bytes < each->size) {
            put_error_text("error: cannot read '");
            put_error_text(each->name);
            put_error_text("': " CLI_SHRANK_MESSAGE "\n");
            _exit(CLI_BAD_INPUT);
        }
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM,
                                  SIGUSR1, SIGUSR2, SIGXCPU, SIGBUS};
    struct sigaction action = {.sa_sigaction = end_by_signal, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        struct sigaction old;
        /* One that is ignored, as under `nohup`, stays so. */
        if (sigaction(numbers[index], &action, &old) == 0 && old.sa_handler == SIG_IGN) {
            sigaction(numbers[index], &old, NULL);
        }
    }
}

static void catch_signals_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_signals);
}

static void swap_temporary(const char *from, const char *to)
{
    for (size_t index = 0; index < MOST_TEMPORARIES; index++) {
        const char *expected = from;
        if (atomic_compare_exchange_strong(&temporaries[index], &expected, to)) {
            break;
        }
    }
    wait_if_ending();
}

void cli_guard_temporary(const char *path)
{
    catch_signals_once();
    swap_temporary(NULL, path);
}

void cli_unguard_temporary(const char *path)
{
    swap_temporary(path, NULL);
}

void cli_guard_mapping(cli_mapping *mapping)
{
    catch_signals_once();
    mapping->next = mappings;
    mappings = mapping;
}

void cli_unguard_mapping(const cli_mapping *mapping)
{
    cli_mapping **link = &mappings;
    while (*link != mapping) {
        link = &(*link)->next;
    }
    *link = mapping->next;
}
