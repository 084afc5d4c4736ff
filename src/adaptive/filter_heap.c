/* The classic filters on the heap. Firmware leaves this file out. */
#include "adaptive/filter.h"
#include "base/memory.h"

un_status un_filter_create(un_filter **filter, const un_filter_options *options, un_error *err) {
    size_t bytes = un_filter_bytes(options);
    void *memory = bytes ? un_alloc(bytes, 1) : NULL;
    un_status status = un_filter_init(filter, memory, bytes, options, err);
    if (status == UN_OK)
        (*filter)->owned = memory;
    else
        un_free(memory);
    return status;
}

void un_filter_destroy(un_filter *filter) {
    if (filter) un_free(filter->owned);
}
