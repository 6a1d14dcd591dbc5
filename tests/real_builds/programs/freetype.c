// Prints the version of the FreeType that it is linked with, which must be that of its headers.
#include <ft2build.h>
#include FT_FREETYPE_H
#include <stdio.h>

int main(void) {
    FT_Library library;
    FT_Int major, minor, patch;
    if (FT_Init_FreeType(&library)) return 1;
    FT_Library_Version(library, &major, &minor, &patch);
    printf("%d.%d.%d\n", major, minor, patch);
    return major != FREETYPE_MAJOR || minor != FREETYPE_MINOR;
}
