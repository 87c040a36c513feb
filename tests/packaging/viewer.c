/* Writes out the shader that the build has embedded. */
#include "shade.frag.h"

#include <stdio.h>

int main(void)
{
    return fwrite(shade_frag, sizeof shade_frag, 1, stdout) != 1;
}
