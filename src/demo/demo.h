/* The experiments. Each makes signals, runs jobs on them, and fills a verdict, tables and a page.
 * Failed allocations are remembered in the page's pool. */
#ifndef UN_DEMO_DEMO_H
#define UN_DEMO_DEMO_H

#include "demo/trial.h"
#include "jobs/task.h"
#include "report/plot.h"

enum { UN_DEMO_SOUND_RATE = 8000, UN_DEMO_SOUNDS = 8, UN_DEMO_TRIALS = 16, UN_DEMO_CELLS = 256 };

#define UN_DEMO_LEVEL 0.05

typedef struct {
    const char *file, *title; /* A word for the file's name, and what the page calls it. */
    const double *samples;
} un_demo_sound;

typedef struct {
    un_task *task; /* Gives the seed and the threads, and takes the verdict. */
    const char *name;
    uint32_t seed;
    double rate;
    size_t count;   /* Samples in every signal. */
    double *signal; /* The clean one: the user's or the built-in, at an RMS of UN_DEMO_LEVEL. */
    bool is_built_in;

    un_page page;
    un_demo_sound sounds[UN_DEMO_SOUNDS + 1]; /* Ends with a NULL `file`. */
    un_trial trials[UN_DEMO_TRIALS];
    size_t trial_count;
    const char *cells[UN_DEMO_CELLS]; /* Of the table that is being made. */
    size_t cell_count, columns;
    un_text tables; /* All that were made, for a terminal. */
} un_demo;

/* Runs the experiment of that name, on the task's input if it has one. Afterwards the page is
 * closed and the sounds peak below 1. Free the demo whether this succeeds or not. */
un_status un_demo_run(un_demo *demo, un_task *task, const char *name, un_error *err);
void un_demo_free(un_demo *demo);

/* The rest is for the experiments. */
typedef un_status un_experiment_fn(un_demo *demo, un_error *err);
un_experiment_fn un_demo_room, un_demo_song, un_demo_telephone, un_demo_whistle, un_demo_projective,
    un_demo_separation, un_demo_anc;

/* Rows of `count` zeros, or NULL. */
double **un_demo_rows(un_demo *demo, size_t rows);
/* out = a + gain b. `out` may be either. */
void un_demo_mix(const un_demo *demo, double *out, const double *a, double gain, const double *b);
un_trial_source un_demo_mono(const un_demo *demo, const double *samples);
/* Runs a copy of `plan`, which lasts as long as the demo. */
un_status un_demo_try(un_demo *demo, const un_trial *plan, const un_trial **done, un_error *err);

/* Adds a row to the table, with tabs between its cells. The first row holds the headings. */
UN_PRINTF(2, 3) void un_demo_row(un_demo *demo, const char *format, ...);
/* Puts the table on the page, in the text and in the facts, and starts another. */
void un_demo_table(un_demo *demo, const char *title);
/* The SNR of an estimate of the signal, to a tenth of a dB, from a share of the length on. */
double un_demo_snr_db(const un_demo *demo, const double *estimate, double from);

/* Sounds are copied to a common gain, kept for writing, and put on the page. One whose
 * samples are NULL is left out. */
void un_demo_play(un_demo *demo, const un_demo_sound *sounds, size_t count);
/* The pictures of a trial that was reported, under a heading: all, or its job's own. */
void un_demo_show(un_demo *demo, const un_trial *trial, const char *title, bool all);
/* How far the output of each trial is from the signal, over time. */
void un_demo_plot_errors(un_demo *demo, const char *title, const un_key *keys,
                         const un_trial *const *trials, size_t count);

#endif
