/* Linked into a copy of the command, in place of the system's write, for libraries too. Halfway
 * through the Nth write to a file, where N is the variable UNNOISE_FATAL_WRITE, the process gets
 * the signal UNNOISE_FATAL_SIGNAL. */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((visibility("default"))) ssize_t write(int descriptor, const void *data,
                                                     size_t bytes) {
    static long writes;
    if (descriptor <= STDERR_FILENO || ++writes != setting("UNNOISE_FATAL_WRITE"))
        return syscall(SYS_write, descriptor, data, bytes);
    ssize_t written = syscall(SYS_write, descriptor, data, (bytes + 1) / 2);
    raise((int)setting("UNNOISE_FATAL_SIGNAL"));
    return written;
}
