/* The streaming objects as LADSPA plugins. All memory is taken when a plugin is made. */
#include <ladspa.h>
#include <stdlib.h>
#include <string.h>

#include "unnoise/unnoise.h"

/* Every plugin has the first three ports. The fourth is the reference, or the depth. The canceller
 * also has a copy of its output, since ffmpeg and sox go wrong with fewer outputs than inputs. */
enum { INPUT, OUTPUT, LATENCY, EXTRA, COPY, PORTS };

/* One of the objects is in use. */
typedef struct {
    LADSPA_Data *port[PORTS];
    un_canceller *canceller;
    un_suppressor *suppressor;
    un_dehummer *dehummer;
} instance;

static LADSPA_Handle keep_if(un_status status, instance *self) {
    if (status == UN_OK) return self;
    free(self);
    return NULL;
}

static void connect_port(LADSPA_Handle handle, unsigned long port, LADSPA_Data *data) {
    if (port < PORTS) ((instance *)handle)->port[port] = data;
}

static void report_latency(const instance *self, size_t samples) {
    if (self->port[LATENCY]) *self->port[LATENCY] = (LADSPA_Data)samples;
}

static void activate(LADSPA_Handle handle) {
    instance *self = handle;
    if (self->canceller) un_canceller_reset(self->canceller);
    if (self->suppressor) un_suppressor_reset(self->suppressor);
    if (self->dehummer) un_dehummer_reset(self->dehummer);
}

static void cleanup(LADSPA_Handle handle) {
    instance *self = handle;
    un_canceller_destroy(self->canceller);
    un_suppressor_destroy(self->suppressor);
    un_dehummer_destroy(self->dehummer);
    free(self);
}

static LADSPA_Handle make_canceller(const LADSPA_Descriptor *descriptor, unsigned long rate) {
    (void)descriptor;
    un_canceller_options options;
    un_canceller_defaults(&options, sizeof options);
    options.rate = (double)rate;
    instance *self = calloc(1, sizeof *self);
    return self ? keep_if(un_canceller_create(&self->canceller, &options, NULL), self) : NULL;
}

static void run_canceller(LADSPA_Handle handle, unsigned long count) {
    instance *self = handle;
    const float *reference = self->port[EXTRA];
    un_canceller_process_f32(self->canceller, self->port[INPUT], &reference, self->port[OUTPUT],
                             count);
    if (self->port[COPY]) memmove(self->port[COPY], self->port[OUTPUT], count * sizeof(float));
    report_latency(self, un_canceller_latency(self->canceller));
}

static LADSPA_Handle make_suppressor(const LADSPA_Descriptor *descriptor, unsigned long rate) {
    (void)descriptor;
    un_suppressor_options options;
    un_suppressor_defaults(&options, sizeof options);
    options.rate = (double)rate;
    instance *self = calloc(1, sizeof *self);
    return self ? keep_if(un_suppressor_create(&self->suppressor, &options, NULL), self) : NULL;
}

static void run_suppressor(LADSPA_Handle handle, unsigned long count) {
    instance *self = handle;
    if (self->port[EXTRA]) un_suppressor_set_depth(self->suppressor, *self->port[EXTRA]);
    un_suppressor_process(self->suppressor, self->port[INPUT], self->port[OUTPUT], count);
    report_latency(self, un_suppressor_latency(self->suppressor));
}

static LADSPA_Handle make_dehummer(const LADSPA_Descriptor *descriptor, unsigned long rate) {
    (void)descriptor;
    un_dehummer_options options;
    un_dehummer_defaults(&options, sizeof options);
    options.rate = (double)rate;
    options.is_audio = true;
    instance *self = calloc(1, sizeof *self);
    return self ? keep_if(un_dehummer_create(&self->dehummer, &options, NULL), self) : NULL;
}

static void run_dehummer(LADSPA_Handle handle, unsigned long count) {
    instance *self = handle;
    un_dehummer_process(self->dehummer, self->port[INPUT], self->port[OUTPUT], count);
    report_latency(self, un_dehummer_latency(self->dehummer));
}

#define PORT_KINDS(extra)                                                                          \
    (const LADSPA_PortDescriptor[PORTS]) {                                                         \
        LADSPA_PORT_INPUT | LADSPA_PORT_AUDIO, LADSPA_PORT_OUTPUT | LADSPA_PORT_AUDIO,             \
            LADSPA_PORT_OUTPUT | LADSPA_PORT_CONTROL, LADSPA_PORT_INPUT | (extra),                 \
            LADSPA_PORT_OUTPUT | LADSPA_PORT_AUDIO                                                 \
    }

#define COMMON                                                                                     \
    .Maker = "unnoise", .Copyright = "MIT", .connect_port = connect_port, .activate = activate,    \
    .cleanup = cleanup

/* sox wants a value even for a control that the plugin writes. */
#define LATENCY_HINT [LATENCY] = {LADSPA_HINT_DEFAULT_0, 0, 0}

static const LADSPA_PortRangeHint plain_hints[PORTS] = {LATENCY_HINT};

/* A default can only be named as a point of the range, so the library's 25 dB is its middle. */
static const LADSPA_PortRangeHint depth_hints[PORTS] = {
    LATENCY_HINT, [EXTRA] = {LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE |
                                 LADSPA_HINT_DEFAULT_MIDDLE,
                             0, 50}};

enum { FIRST_ID = 0x554E00 }; /* "UN". */

/* Hosts know the latency's port by its name. */
static const LADSPA_Descriptor descriptors[] = {
    {COMMON, .UniqueID = FIRST_ID, .Label = "cancel", .Name = "unnoise: cancel by a reference",
     .PortCount = PORTS, .PortDescriptors = PORT_KINDS(LADSPA_PORT_AUDIO),
     .PortNames = (const char *const[]){"Primary", "Output", "latency", "Reference", "Output copy"},
     .PortRangeHints = plain_hints, .instantiate = make_canceller, .run = run_canceller},
    {COMMON, .UniqueID = FIRST_ID + 1, .Label = "suppress",
     .Name = "unnoise: suppress steady noise", .PortCount = COPY,
     .PortDescriptors = PORT_KINDS(LADSPA_PORT_CONTROL),
     .PortNames = (const char *const[]){"Input", "Output", "latency", "Depth (dB)"},
     .PortRangeHints = depth_hints, .instantiate = make_suppressor, .run = run_suppressor},
    {COMMON, .UniqueID = FIRST_ID + 2, .Label = "dehum", .Name = "unnoise: remove hum and whistles",
     .PortCount = EXTRA, .PortDescriptors = PORT_KINDS(0),
     .PortNames = (const char *const[]){"Input", "Output", "latency"},
     .PortRangeHints = plain_hints, .instantiate = make_dehummer, .run = run_dehummer},
};

UN_API const LADSPA_Descriptor *ladspa_descriptor(unsigned long index) {
    return index < sizeof descriptors / sizeof *descriptors ? &descriptors[index] : NULL;
}
