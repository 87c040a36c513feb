#include "cli/temporaries.h"

#include "cli/system.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_TEMPORARIES = 512, /* Two for each thread. */
    SETTLING_MILLISECONDS = 20,
};

static _Atomic(const char *) temporaries[MOST_TEMPORARIES];
static atomic_bool is_ending;

static void wait_a_moment(void)
{
    nanosleep(&(struct timespec){.tv_nsec = SETTLING_MILLISECONDS * 1000000L}, NULL);
}

/* The thread that took the signal is removing the files, and will end the program. */
static void wait_if_ending(void)
{
    while (is_ending) {
        wait_a_moment();
    }
}

void cli_remove_temporaries(void)
{
    is_ending = true;
    /* Another thread may have guarded a file, and be just making it. */
    wait_a_moment();
    for (size_t index = 0; index < MOST_TEMPORARIES; index++) {
        const char *path = temporaries[index];
        if (path) {
            unlink(path);
        }
    }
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
    cli_catch_signals();
    swap_temporary(NULL, path);
}

void cli_unguard_temporary(const char *path)
{
    swap_temporary(path, NULL);
}
