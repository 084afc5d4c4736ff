/* counting_host PLUGIN LABEL prints the allocations while a plugin is made, and while it runs. */
#include <dlfcn.h>
#include <ladspa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 16000, BLOCK = 160, BLOCKS = 1000, HUM_PERIOD = RATE / 50 };

static size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *memory, size_t size) { return allocations++, __libc_realloc(memory, size); }

static void run(const LADSPA_Descriptor *plugin, LADSPA_Handle handle) {
    float input[BLOCK], output[BLOCK], depth = 20, latency;
    for (unsigned long port = 0; port < plugin->PortCount; port++) {
        LADSPA_PortDescriptor kind = plugin->PortDescriptors[port];
        float *read = LADSPA_IS_PORT_AUDIO(kind) ? input : &depth;
        float *written = LADSPA_IS_PORT_AUDIO(kind) ? output : &latency;
        plugin->connect_port(handle, port, LADSPA_IS_PORT_INPUT(kind) ? read : written);
    }
    plugin->activate(handle);
    unsigned noise = 1;
    for (int n = 0; n < BLOCKS * BLOCK; n++) {
        noise = noise * 1664525 + 1013904223;
        input[n % BLOCK] = (float)(n % HUM_PERIOD) / HUM_PERIOD + 1e-11F * (float)noise;
        if (n % BLOCK == BLOCK - 1) plugin->run(handle, BLOCK);
    }
}

int main(int argc, char **argv) {
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) return 1;
    LADSPA_Descriptor_Function at = (LADSPA_Descriptor_Function)dlsym(library, "ladspa_descriptor");
    const LADSPA_Descriptor *plugin;
    for (unsigned long i = 0; (plugin = at(i)) && strcmp(plugin->Label, argv[2]) != 0;) i++;
    size_t at_first = allocations;
    LADSPA_Handle handle = plugin ? plugin->instantiate(plugin, RATE) : NULL;
    if (!handle) return 1;
    size_t when_made = allocations;
    run(plugin, handle);
    printf("%zu %zu\n", when_made - at_first, allocations - when_made);
    plugin->cleanup(handle);
    return 0;
}
