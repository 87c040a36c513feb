/* A user's program: assembles the text file that it is given, to standard output. */
#ifdef USES_TWO_FILES
#include "sprig.h"
#else
#include <sprig/sprig.h>
#endif

#include <stdio.h>

int main(int argument_count, char **arguments)
{
    static char text[1 << 16];
    FILE *file = argument_count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) {
        return 2;
    }
    sprig_source source = {arguments[1], text, fread(text, 1, sizeof text, file), 0, false};
    (void)fclose(file);

    sprig_context *context = sprig_context_create(NULL);
    sprig_op root;
    const uint32_t *words = NULL;
    size_t count = 0;
    bool is_written = context && sprig_text_parse(context, &source, &root) == SPRIG_OK &&
                      sprig_binary_words(context, root, NULL, &words, &count) == SPRIG_OK &&
                      fwrite(words, sizeof *words, count, stdout) == count;
    sprig_context_destroy(context);
    return is_written ? 0 : 1;
}
