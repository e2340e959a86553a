/* Loads machine code and runs its driver, for CPUs that the tests reach through an emulator.
 *
 * Each request on standard input is a line "image-bytes driver-offset relocations runs memory-bytes", a line
 * "offset symbol" for each relocation, the image, and one memory for each run. The memories are written back
 * after their runs. Symbols come from the C library, and from a shared library named on the command line.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "runner: %s\n", what);
        exit(2);
    }
}

int main(int argc, char **argv) {
    require(dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL) != NULL, "no libm");
    require(argc < 2 || dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL), "cannot load the library");
    char line[512], name[256];
    while (fgets(line, sizeof line, stdin)) {
        size_t size, driver, count, runs, bytes;
        require(sscanf(line, "%zu %zu %zu %zu %zu", &size, &driver, &count, &runs, &bytes) == 5, "bad request");
        char *memory = malloc(bytes);
        size_t offsets[count + 1];
        void *addresses[count + 1];
        for (size_t n = 0; n < count; n++) {
            require(fgets(line, sizeof line, stdin) && sscanf(line, "%zu %255s", &offsets[n], name) == 2, "bad symbol");
            addresses[n] = strcmp(name, "hussar.exit_context") ? dlsym(RTLD_DEFAULT, name) : memory;
            require(addresses[n] != NULL, name);
        }
        char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(code != MAP_FAILED && fread(code, 1, size, stdin) == size, "cannot read the image");
        for (size_t n = 0; n < count; n++)
            memcpy(code + offsets[n], &addresses[n], sizeof(void *));
        require(mprotect(code, size, PROT_READ | PROT_EXEC) == 0, "mprotect");
        __builtin___clear_cache(code, code + size);
        for (size_t n = 0; n < runs; n++) {
            require(fread(memory, 1, bytes, stdin) == bytes, "cannot read a memory");
            ((void (*)(char *))(code + driver))(memory);
            fwrite(memory, 1, bytes, stdout);
            fflush(stdout);
        }
        munmap(code, size);
        free(memory);
    }
    return 0;
}
