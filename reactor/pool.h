/* reactor/pool.h: worker threads. Each job runs exactly once, in the order submitted; it reports
 * back, if it must, with loop_post. The caller bounds the queue.
 * Thread: any thread may submit. Workers block every signal. */
#ifndef REACTOR_POOL_H
#define REACTOR_POOL_H
#include <pthread.h>

#include "parse/base/list.h"
#include "parse/base/problem.h"

typedef struct pool pool;

typedef struct pool_job {
    /* `worker` is below the pool's size: an index for state that each thread keeps. */
    void (*run)(struct pool_job *job, unsigned worker);
    list_node node;
} pool_job;

pool *pool_new(unsigned size, problem *error);
void pool_free(pool *workers); /* accepts NULL; finishes the queued jobs first */
/* Takes every job in the list, with one wake-up for the batch, and leaves the list empty. */
void pool_submit(pool *workers, list *jobs);

/* pthread_create for a thread that blocks every signal, and so leaves them to the program's own. */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
#endif
